/* settles+fair: Gimlet violated, Spin holds.
   The only run ends, and so is fair. Spin finds the violation without `-f`. */
byte y;
init { skip }
ltl settles { <> [] (y == 2) }
