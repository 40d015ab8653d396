/* served+fair: Gimlet violated, Spin holds.
   `p` can never move, so the only run is fair. Spin finds the violation without `-f`. */
bit x, done;
active proctype p() provided (false) { done = 1 }
active proctype q() { do :: x = 1 - x od }
ltl served { <> done }
