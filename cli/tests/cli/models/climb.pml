/* Fails after 2 * TOP + 2 steps. */
#ifndef TOP
#define TOP 100
#endif
int height;

active proctype climber() {
    do
    :: height < TOP -> height++
    :: else -> assert(false)
    od
}
