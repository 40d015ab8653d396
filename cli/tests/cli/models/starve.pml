/* The worker finishes only if it is given a turn. */
bool started, done;
bit tick;

active proctype clock() {
    started = true;
    do
    :: tick = 1 - tick
    od
}

active proctype worker() {
    done = true
}

ltl finishes { <> done }
ltl bounded { [] (tick <= 1) }
