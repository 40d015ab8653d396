/* An elevator that sweeps up and down, with a call button on each floor.
 *
 * To spare the busy lower floors a long wait, the car turns back from the upper
 * half of the building whenever somebody below has called. A steady stream of
 * such calls starves the top floor. The car keeps moving all through the cycle
 * that breaks `top_floor_served`, so fairness is no cure.
 *
 * -DFIXED  keeps going up while anybody above is waiting.
 * -DN=     sets the number of floors, at least 3.
 */

#ifndef N
#define N 4
#endif

bool called[N];
byte at;            /* the car's floor */
bool rising;        /* the way it last moved */
byte above, below;  /* how many calls wait on either side of it */

#ifdef FIXED
#define KEEP_RISING rising
#else
#define KEEP_RISING (rising && at < N / 2)
#endif

#define GO_UP   (above > 0 && (below == 0 || KEEP_RISING))
#define GO_DOWN (below > 0 && !GO_UP)

active [N] proctype button()
{
    do
    ::  d_step { !called[_pid] && _pid > at -> called[_pid] = true; above++ }
    ::  d_step { !called[_pid] && _pid < at -> called[_pid] = true; below++ }
    od
}

active proctype car()
{
    do
    ::  d_step { called[at] -> called[at] = false }  /* open the doors */
    ::  d_step { !called[at] && GO_UP -> rising = true; at++; above = above - called[at] }
    ::  d_step { !called[at] && GO_DOWN -> rising = false; at--; below = below - called[at] }
    od
}

ltl top_floor_served { [] (called[N - 1] -> <> (at == N - 1)) }

ltl ground_floor_served { [] (called[0] -> <> (at == 0)) }
