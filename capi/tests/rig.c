/* Calls every function of the library. scripts/capi gives it its files, and compares its trail with the host's.
 *
 * Usage: rig PETERSON_IMAGE PHILOSOPHERS_IMAGE RULES TRAIL_TO_WRITE
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gimlet.h"

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "rig.c:%d: false: %s\n", __LINE__, #condition), exit(1)))

typedef struct {
    _Alignas(8) unsigned char bytes[16 << 10];
    size_t len;
} File;

static File file;
static unsigned char workspace[48 << 10];
static GimletImage image;
static GimletCheck check;
static GimletStepper stepper;
static GimletMonitor monitor;

static void read_file(const char *path)
{
    FILE *stream = fopen(path, "rb");
    EXPECT(stream);
    file.len = fread(file.bytes, 1, sizeof file.bytes, stream);
    EXPECT(feof(stream) && fclose(stream) == 0);
}

static bool is(GimletText text, const char *expected)
{
    return text.len == strlen(expected) && memcmp(text.start, expected, text.len) == 0;
}

static GimletResult decide(size_t property, const GimletOptions *options, size_t len)
{
    GimletResult result;
    EXPECT(gimlet_check_start(&check, &image, property, options, workspace, len) == GIMLET_STATUS_OK);
    do {
        result = gimlet_check_run(&check, 50);
    } while (result.verdict == GIMLET_VERDICT_RUNNING);
    return result;
}

static void refuse_what_is_wrong(const char *path)
{
    EXPECT(gimlet_check_run(&check, 1).reason == GIMLET_REASON_NOT_READY);
    EXPECT(gimlet_check_run(NULL, 1).verdict == GIMLET_VERDICT_INCONCLUSIVE);
    EXPECT(gimlet_monitor_step(&monitor, 0) == GIMLET_STATUS_NOT_READY);
    EXPECT(!gimlet_stepper_action(&stepper, 0, NULL));

    read_file(path);
    EXPECT(gimlet_image_load(NULL, file.bytes, file.len) == GIMLET_STATUS_BAD_ARGUMENT);
    EXPECT(gimlet_image_load(&image, NULL, 0) == GIMLET_STATUS_OTHER_KIND);
    EXPECT(gimlet_monitor_load(&monitor, file.bytes, file.len) == GIMLET_STATUS_OTHER_KIND);
    EXPECT(gimlet_image_load(&image, file.bytes, file.len) == GIMLET_STATUS_OK);
    EXPECT(gimlet_image_load(&image, file.bytes, file.len - 1) == GIMLET_STATUS_DAMAGED);
    EXPECT(gimlet_check_start(&check, &image, 0, NULL, workspace, sizeof workspace) == GIMLET_STATUS_NOT_READY);
    memmove(file.bytes + 1, file.bytes, file.len);
    EXPECT(gimlet_image_load(&image, file.bytes + 1, file.len) == GIMLET_STATUS_MISALIGNED);
    EXPECT(strstr(gimlet_status_text(GIMLET_STATUS_MISALIGNED), "multiple of 8"));
}

static void prove_peterson(const char *path)
{
    GimletText name;
    size_t count = 0;
    read_file(path);
    EXPECT(gimlet_image_load(&image, file.bytes, file.len) == GIMLET_STATUS_OK);
    for (; gimlet_image_property(&image, count, &name); count++) {
        EXPECT(decide(count, NULL, sizeof workspace).verdict == GIMLET_VERDICT_HOLDS);
    }
    EXPECT(count == 4 && is(name, "always_in_use") && gimlet_image_find_property(&image, "always_in_use") == 3);
    EXPECT(decide(0, NULL, sizeof workspace).states == 38 && gimlet_check_trail(&check, NULL, 0) == 0);
    EXPECT(decide(0, NULL, gimlet_image_min_workspace(&image) / 2).reason == GIMLET_REASON_MEMORY);
    EXPECT(decide(0, &(GimletOptions){.depth = 3}, sizeof workspace).reason == GIMLET_REASON_INCOMPLETE);

    size_t missing = gimlet_image_find_property(&image, "missing");
    EXPECT(gimlet_check_start(&check, &image, missing, NULL, workspace, 99) == GIMLET_STATUS_BAD_ARGUMENT);
    EXPECT(gimlet_check_start(&check, &image, 0, &(GimletOptions){.engine = 77}, NULL, 0) == GIMLET_STATUS_BAD_ARGUMENT);
    EXPECT(gimlet_check_start(&check, &image, 0, NULL, workspace, sizeof workspace) == GIMLET_STATUS_OK);
    EXPECT(gimlet_check_run(&check, 1).verdict == GIMLET_VERDICT_RUNNING);
    EXPECT(gimlet_check_stop(&check).reason == GIMLET_REASON_STOPPED);
}

static void find_a_deadlock(const char *path, const char *trail_path)
{
    unsigned char trail[256];
    read_file(path);
    EXPECT(gimlet_image_load(&image, file.bytes, file.len) == GIMLET_STATUS_OK);
    EXPECT(gimlet_image_state_len(&image) == 2 + 8 + 8);
    GimletResult result = decide(0, &(GimletOptions){.engine = GIMLET_ENGINE_EDA, .seed = 3}, sizeof workspace);
    EXPECT(result.verdict == GIMLET_VERDICT_VIOLATED && result.violation == GIMLET_VIOLATION_DEADLOCK);

    size_t len = gimlet_check_trail(&check, trail, sizeof trail);
    EXPECT(len <= sizeof trail && gimlet_check_trail(&check, NULL, 0) == len);
    FILE *stream = fopen(trail_path, "wb");
    EXPECT(stream && fwrite(trail, 1, len, stream) == len && fclose(stream) == 0);
}

static void step_through_it(void)
{
    GimletAction actions[32], first;
    GimletStatement statement;
    unsigned char memory[512];
    size_t cycle_start, count = gimlet_check_actions(&check, actions, 32, &cycle_start);
    int64_t value;
    EXPECT(count == 16 && cycle_start == SIZE_MAX && gimlet_stepper_memory_len(&image) <= sizeof memory);
    EXPECT(gimlet_stepper_start(&stepper, &image, memory, 10) == GIMLET_STATUS_MEMORY);
    EXPECT(gimlet_stepper_start(&stepper, &image, memory, sizeof memory) == GIMLET_STATUS_OK);
    EXPECT(gimlet_stepper_action(&stepper, 7, &first) && !gimlet_stepper_action(&stepper, 8, NULL));
    EXPECT(gimlet_image_statement(&image, first.mover.statement, &statement) && is(statement.process, "philosopher"));
    EXPECT(gimlet_stepper_global(&stepper, "taken[5]", &value) && value == 0);
    for (size_t index = 0; index < count; index++) {
        EXPECT(gimlet_stepper_violation(&stepper) == GIMLET_VIOLATION_NONE);
        EXPECT(gimlet_stepper_take(&stepper, &actions[index]) == GIMLET_STATUS_OK);
    }
    EXPECT(gimlet_stepper_violation(&stepper) == GIMLET_VIOLATION_DEADLOCK);
    EXPECT(gimlet_stepper_take(&stepper, &first) == GIMLET_STATUS_NOT_ENABLED);
    EXPECT(gimlet_stepper_global(&stepper, "taken[5]", &value) && value == 1);
    EXPECT(gimlet_stepper_restart(&stepper, 1) == GIMLET_STATUS_NOT_ENABLED);
    EXPECT(gimlet_stepper_rewind(&stepper, &check) == GIMLET_STATUS_OK);
    EXPECT(gimlet_stepper_take(&stepper, &first) == GIMLET_STATUS_OK);
    EXPECT(!gimlet_stepper_global(&stepper, "taken[8]", &value) && !gimlet_stepper_local(&stepper, 0, "taken", &value));
}

static void watch_a_run(const char *path)
{
    GimletRule rule;
    read_file(path);
    EXPECT(gimlet_monitor_load(&monitor, file.bytes, file.len) == GIMLET_STATUS_OK);
    uint64_t request = gimlet_monitor_proposition(&monitor, "request");
    uint64_t grant = gimlet_monitor_proposition(&monitor, "grant");
    EXPECT(request == 1 && grant == 2 && gimlet_monitor_proposition(&monitor, "other") == 0);
    EXPECT(gimlet_monitor_step(&monitor, request) == GIMLET_STATUS_OK);
    EXPECT(gimlet_monitor_step(&monitor, grant) == GIMLET_STATUS_OK && !gimlet_monitor_obligation(&monitor, 0, NULL));
    EXPECT(gimlet_monitor_step(&monitor, request) == GIMLET_STATUS_OK);
    EXPECT(gimlet_monitor_tick(&monitor, 4) == GIMLET_STATUS_OK && !gimlet_monitor_breach(&monitor, 0, NULL));
    EXPECT(gimlet_monitor_obligation(&monitor, 0, &rule) && is(rule.name, "prompt") && rule.step == 2 && rule.left == 6);
    EXPECT(gimlet_monitor_tick(&monitor, 7) == GIMLET_STATUS_BREACH);
    EXPECT(gimlet_monitor_breach(&monitor, 0, &rule) && is(rule.name, "prompt") && rule.step == 3);
}

int main(int count, char **arguments)
{
    EXPECT(count == 5);
    refuse_what_is_wrong(arguments[1]);
    prove_peterson(arguments[1]);
    find_a_deadlock(arguments[2], arguments[4]);
    step_through_it();
    watch_a_run(arguments[3]);
    return 0;
}
