/* More than fits in 80 columns. */
byte readings_from_the_sensor[4];
chan reports = [2] of { byte, byte };

active proctype thermometer() {
    d_step { readings_from_the_sensor[0] = 11; readings_from_the_sensor[1] = 12; readings_from_the_sensor[2] = 13 };
    reports ! readings_from_the_sensor[0] + readings_from_the_sensor[1], readings_from_the_sensor[2];
    printf("温度は%d度です。これは一行に収まらないほど長い報告なので、折り返されます。\n", 11);
    assert(readings_from_the_sensor[3] > 0)
}
