/* served+fair: Gimlet violated, Spin holds.
   `low` can never move, so the only run is fair. Spin finds the violation without `-f`. */
bit x, done;
active proctype low() priority 1 { done = 1 }
active proctype high() priority 2 { do :: x = 1 - x od }
ltl served { <> done }
