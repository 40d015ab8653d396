/* runtime: Gimlet violated, Spin holds.
   If no channel has a buffer, Spin lets a receive on a channel that does not exist wait. Otherwise it is an error. */
chan r = [0] of { byte };
chan unset;
init { end: unset?_ }
