/* A worker with one job to do, beside a clock that ticks for ever.
 *
 * `job_done` fails, but look at the cycle: the worker could move at every step
 * of it and is never chosen. Weak fairness (--fair) rules out such runs, and
 * with it the property holds.
 */

bit tick;
bool done;

active proctype clock()
{
    do
    ::  tick = 1 - tick
    od
}

active proctype worker()
{
    done = true
}

ltl job_done { <> done }
