/* runtime: Gimlet holds, Spin violated.
   The first option is blocked. Without its braces, Spin too takes the second. */
bit x;
init { d_step { skip; if :: d_step { x == 1 } :: x = 1 fi } }
