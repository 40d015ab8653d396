/* assertion: Gimlet holds, Spin violated.
   No `p` ever runs. Spin finds one at its label, as `q` is in a state with the same number. */
proctype p() { here: skip }
active proctype q() { assert(p[0]@here == false) }
