/* Maps contexts to their devices. */
#include "internal.h"

#include <stdio.h>

static _Thread_local int32_t current_gpu;

static const device the_cpu = {&cpu_backend, 0};

static int32_t count_gpus(void) {
    int32_t count = 0;
    for (const loaded_backend *b = discovered_backends(); b; b = b->next)
        count += b->devices;
    return count;
}

static hw_status no_such_gpu(hw_context context) {
    char problems[PROBLEMS_SIZE];
    list_backend_problems(problems);
    return hw_fail(HW_ERROR_NO_DEVICE, "there is no %s: %d GPUs were found%s",
                   hw_context_name(context).text, count_gpus(), problems);
}

static hw_status find_gpu(hw_context context, device *found) {
    context = context_resolve(context);
    for (loaded_backend *b = discovered_backends(); b; b = b->next)
        if (context.id < b->first_id + b->devices) {
            *found = (device){&b->table, context.id - b->first_id};
            return HW_OK;
        }
    return no_such_gpu(context);
}

hw_context context_resolve(hw_context context) {
    if (context.kind != HW_CPU && context.id < 0)
        context.id = current_gpu;
    return context;
}

hw_status device_pinning(hw_context context, device *found) {
    *found = the_cpu;
    if (context_resolve(context).id == 0 && count_gpus() == 0)
        return HW_OK;
    HW_TRY(find_gpu(context, found));
    if (!found->backend->alloc_pinned)
        *found = the_cpu;
    return HW_OK;
}

hw_status device_of(hw_context context, device *found) {
    *found = the_cpu;
    note_device_use();
    device pinning;
    switch (context.kind) {
    case HW_CPU:
        return HW_OK;
    case HW_CPU_PINNED:
        return device_pinning(context, &pinning);
    case HW_GPU:
        return find_gpu(context, found);
    default:
        return hw_fail(HW_ERROR_INVALID, "%d is not a kind of context", context.kind);
    }
}

bool device_is_cpu(device where) {
    return where.backend == &cpu_backend;
}

bool device_equal(device a, device b) {
    return a.backend == b.backend && a.index == b.index;
}

selection device_select(device where) {
    selection made = {where, where.index, HW_OK};
    if (device_is_cpu(where))
        return made;
    if (where.backend->select)
        made.status = where.backend->select(where.index, &made.previous);
    /* A vendor may register more exit handlers when it first sets a device up. */
    atomic_bool *used = &((loaded_backend *)where.backend)->used[where.index];
    if (made.status == HW_OK && !*used && !atomic_exchange(used, true))
        shutdown_before_earlier_handlers();
    return made;
}

void device_restore(const selection *made) {
    int32_t ours;
    if (made->status == HW_OK && made->previous != made->chosen.index)
        made->chosen.backend->select(made->previous, &ours);
}

static hw_status synchronize(device where) {
    SELECT(where);
    return where.backend->synchronize();
}

/* The cpu goes first, since its tasks may queue work on a GPU. */
void devices_drain(void) {
    synchronize(the_cpu);
    for (const loaded_backend *b = loaded_backends(); b; b = b->next)
        for (int32_t i = 0; i < b->devices; i++)
            if (b->used[i])
                synchronize((device){&b->table, i});
}

hw_status hw_device_synchronize(hw_context context) {
    ENTER();
    device where;
    HW_TRY(device_of(context, &where));
    if (!device_is_cpu(where))
        return synchronize(where);
    cpu_finish_queued();
    return HW_OK;
}

hw_status hw_device_properties(hw_context context, hw_properties *properties) {
    ENTER();
    device where;
    HW_TRY(device_of(context, &where));
    SELECT(where);
    hw_properties ours = {.size = sizeof ours, .index = where.index};
    snprintf(ours.backend, sizeof ours.backend, "%s", where.backend->name);
    HW_TRY(where.backend->properties(where.index, &ours));
    return write_struct(properties, &ours, sizeof ours);
}

hw_status hw_gpu_count(int32_t *count) {
    ENTER();
    REQUIRE_POINTER(count);
    *count = count_gpus();
    return HW_OK;
}

hw_status hw_set_current_gpu(int32_t id) {
    ENTER();
    HW_REQUIRE(id >= 0, "the current GPU's id cannot be negative");
    device where;
    HW_TRY(find_gpu(hw_make_context(HW_GPU, id), &where));
    current_gpu = id;
    return HW_OK;
}

int32_t hw_current_gpu(void) {
    return current_gpu;
}
