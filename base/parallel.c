#include "base/parallel.h"

typedef struct {
    GPtrArray *items;
    GFunc work;
    void *context;
    guint run;
    int next;
} team;

static void *take_items(void *data) {
    team *t = data;
    for (guint first; (first = g_atomic_int_add(&t->next, t->run)) < t->items->len;)
        for (guint i = first; i < MIN(first + t->run, t->items->len); i++)
            t->work(t->items->pdata[i], t->context);
    return NULL;
}

void hw_parallel_for_runs(GPtrArray *items, int jobs, guint run, GFunc work, void *context) {
    team t = {items, work, context, run, 0};
    g_autoptr(GPtrArray) helpers =
        g_ptr_array_new_with_free_func((GDestroyNotify)(void (*)(void))g_thread_join);
    for (guint i = 1; i < (guint)jobs && i * run < items->len; i++)
        g_ptr_array_add(helpers, g_thread_new(NULL, take_items, &t));
    take_items(&t);
}

void hw_parallel_for(GPtrArray *items, int jobs, GFunc work, void *context) {
    hw_parallel_for_runs(items, jobs, 1, work, context);
}
