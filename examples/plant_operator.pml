/* An operator's written procedure for servicing a plant's pumps, one at a time.
 *
 * Each pump has a controller that starts and stops it on demand, unless it is
 * switched to manual. The procedure says: switch to manual, stop, open up. Its
 * page for the last pump has the first two steps the other way round, and in
 * between the controller can start the pump again. `safe_to_service` fails on
 * a finite run, with no cycle to show.
 *
 * -DFIXED  corrects that page.
 * -DN=     sets the number of pumps.
 */

#ifndef N
#define N 3
#endif

bool running[N];
bool manual[N];
byte pump;         /* the one that the operator is working on */
bool casing_open;  /* on that pump */

#ifdef FIXED
#define STEPS_SWAPPED false
#else
#define STEPS_SWAPPED (pump == N - 1)
#endif

active [N] proctype controller()
{
    do
    ::  d_step { !manual[_pid] && !running[_pid] -> running[_pid] = true }
    ::  d_step { !manual[_pid] && running[_pid] -> running[_pid] = false }
    od
}

active proctype operator()
{
    do
    ::  if
        ::  STEPS_SWAPPED ->
            running[pump] = false;
            manual[pump] = true
        ::  else ->
            manual[pump] = true;
            running[pump] = false
        fi;

        casing_open = true;
        /* Service the pump. */
        casing_open = false;

        manual[pump] = false;
        pump = (pump + 1) % N
    od
}

ltl safe_to_service { [] (casing_open -> !running[pump]) }
