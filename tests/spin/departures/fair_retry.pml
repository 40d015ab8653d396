/* progress+fair: Gimlet violated, Spin holds.
   Once `p` has ended, `q` may loop for ever. On a branch where `q` dies, pan forgets that there was a `q` to try. */
active proctype p() { true }
active proctype q() { bit a; do :: a = 1 :: break od }
