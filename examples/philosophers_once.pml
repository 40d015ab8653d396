/* Dining philosophers who eat once and leave.
 *
 * The deadlock is that of philosophers.pml: everyone holds a left fork. It is
 * far harder to stumble on here, because one finished meal puts it out of
 * reach for good. At a large table, nearly every random run ends happily.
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
    atomic { !taken[FIRST] -> taken[FIRST] = true };
    atomic { !taken[SECOND] -> taken[SECOND] = true };
    /* Eat. */
    taken[SECOND] = false;
    taken[FIRST] = false
}
