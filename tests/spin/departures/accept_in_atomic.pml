/* accept: Gimlet violated, Spin holds.
   The label is passed for ever. Spin warns that it is invisible, though it sees it with one `skip` fewer. */
init { do :: atomic { skip; accept1: skip; skip } od }
