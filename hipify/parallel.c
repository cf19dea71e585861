#include "hipify/parallel.h"

typedef struct {
    GPtrArray *items;
    GFunc work;
    void *context;
    int next;
} team;

static void *take_items(void *data) {
    team *t = data;
    for (guint i; (i = g_atomic_int_add(&t->next, 1)) < t->items->len;)
        t->work(t->items->pdata[i], t->context);
    return NULL;
}

void hw_parallel_for(GPtrArray *items, int jobs, GFunc work, void *context) {
    team t = {items, work, context, 0};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new_with_free_func((GDestroyNotify)(void (*)(void))g_thread_join);
    for (guint i = 1; i < MIN((guint)jobs, items->len); i++)
        g_ptr_array_add(helpers, g_thread_new(NULL, take_items, &t));
    take_items(&t);
}
