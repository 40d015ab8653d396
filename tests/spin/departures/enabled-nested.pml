/* assertion: Gimlet holds, Spin violated.
   `q` is outranked and never moves. But after the inner `enabled`, Spin executes the option that it meant to try. */
bit x;
active proctype p() { end: false }
active proctype q() { end: do :: enabled(0) :: x = 1 od }
active proctype r() priority 2 { do :: enabled(1) -> assert(x == 0) od }
