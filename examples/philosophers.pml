/* Dining philosophers who eat again and again.
 *
 * Everyone picks up the left fork first, so all can hold one fork and wait for
 * the other: a deadlock. The shortest way there takes each left fork once, but
 * a depth-first search may serve a great many meals before it arrives.
 *
 * -DFIXED  takes the lower-numbered fork first, so no circle of waiting forms.
 * -DN=     sets the number of philosophers, at least 2.
 */

#ifndef N
#define N 4
#endif

bool taken[N];  /* one fork between each pair of neighbours */

#define LEFT  _pid
#define RIGHT ((_pid + 1) % N)

#ifdef FIXED
#define FIRST  (LEFT < RIGHT -> LEFT : RIGHT)
#define SECOND (LEFT < RIGHT -> RIGHT : LEFT)
#else
#define FIRST  LEFT
#define SECOND RIGHT
#endif

active [N] proctype philosopher()
{
    do
    ::  atomic { !taken[FIRST] -> taken[FIRST] = true };
        atomic { !taken[SECOND] -> taken[SECOND] = true };
        /* Eat. */
        taken[SECOND] = false;
        taken[FIRST] = false
    od
}
