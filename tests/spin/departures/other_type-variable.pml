/* assertion: Gimlet holds, Spin violated.
   Process 0 is no `p`, and no `a` is ever 7. Spin reads the `b` that lies where an `a` would. */
proctype p() { byte a; a++ }
active proctype q() { byte b = 7; assert(p[0]:a != 7) }
