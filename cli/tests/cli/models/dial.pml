/* A dial that never passes its stop, so that one option is never taken. */
byte dial;

active proctype turner() {
    do
    :: dial < 3 -> dial++
    :: dial == 3 -> dial = 0
    :: dial > 3 -> printf("past the stop\n");
       dial = 0
    od
}
