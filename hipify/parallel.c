#include "hipify/parallel.h"

void hw_parallel_for(GPtrArray *items, int jobs, GFunc work, void *context) {
    if (jobs < 2 || items->len < 2) {
        g_ptr_array_foreach(items, work, context);
        return;
    }
    GThreadPool *pool = g_thread_pool_new(work, context, jobs, FALSE, NULL);
    for (guint i = 0; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}
