/* never: Gimlet violated, Spin holds.
   Nothing can move, but Spin's `timeout` is never true in a claim unless some process reads it too. */
init { false }
never { do :: true :: timeout -> break od }
