/* runtime: Gimlet holds, Spin violated.
   `low` never has a turn. Spin evaluates its clause, though not the same test if that is its first statement. */
byte a[2], i = 2;
active proctype high() priority 2 { do :: i = 2 od }
active proctype low() provided (a[i] == 0) { skip }
