// Regions of memory. Most lie in one large reservation, each on granules of its own with an empty
// granule after it; variables and registered host memory lie where they are, in a sorted table.
#include "emulator/runtime/runtime.h"

#include <sys/mman.h>
#include <unistd.h>

enum { QUARANTINE = 64 }; // so many freed ranges of one size stay unused, to catch stale pointers

uintptr_t *hw_ends;
hw_region **hw_owners;

static GRecMutex lock;
static char *arena, *arena_end;
// The second half of the arena holds device memory, which the processor's protection keys keep from
// the host's code.
static struct {
    char *next, *end;
    GHashTable *spare; // number of granules to a queue of freed regions
} halves[2];
static int device_key;
static GHashTable *sizes; // to the number of live allocations that have it
static GHashTable *allocated;
static GTree *adopted;
static uint64_t allocations;
static size_t device_bytes, heap_bytes, heap_limit = 8 << 20;

static void *try_map(size_t size) {
    void *memory = mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

void *hw_map(size_t size) {
    void *memory = try_map(size);
    if (!memory)
        hw_fail(HW_STATUS_FAULT, NULL, NULL,
                "cannot reserve %zu MiB of address space; see 'ulimit -v' and vm.overcommit_memory",
                size >> 20);
    return memory;
}

static int by_address(const void *a, const void *b) {
    return (a > b) - (a < b);
}

__attribute__((constructor)) static void map_arena(void) {
    hw_ends = hw_map(HW_GRANULE_COUNT * sizeof *hw_ends);
    hw_owners = hw_map(HW_GRANULE_COUNT * sizeof *hw_owners);
    // Sanitizers leave less room than an ordinary process has.
    size_t size = (size_t)1 << 43;
    while (size > (size_t)1 << 36 && !(arena = try_map(size)))
        size /= 2;
    arena = arena ? arena : hw_map(size);
    madvise(arena, size, MADV_NOHUGEPAGE);
    arena_end = arena + size;
    for (size_t i = 0; i < 2; i++) {
        halves[i].next =
            (char *)(((uintptr_t)arena + i * size / 2 + 2 * HW_GRANULE) & ~(HW_GRANULE - 1));
        halves[i].end = arena + (i + 1) * size / 2;
        halves[i].spare = g_hash_table_new(NULL, NULL);
    }
    device_key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    pkey_mprotect(halves[0].end, size / 2, PROT_READ | PROT_WRITE, device_key);
    sizes = g_hash_table_new(NULL, NULL);
    allocated = g_hash_table_new(NULL, NULL);
    adopted = g_tree_new(by_address);
}

static size_t granules_for(size_t size) {
    return (size + HW_GRANULE - 1) / HW_GRANULE;
}

bool hw_is_in_arena(const void *address) {
    return (const char *)address >= arena && (const char *)address < arena_end;
}

int hw_open_device(void) {
    int before = pkey_get(device_key);
    pkey_set(device_key, 0);
    return before;
}

void hw_close_device(const int *before) {
    pkey_set(device_key, *before);
}

static char *reserve(size_t size, bool is_device) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    size_t span = (granules_for(size) + 1) * HW_GRANULE;
    if (span > (size_t)(halves[is_device].end - halves[is_device].next))
        return NULL;
    halves[is_device].next += span;
    return halves[is_device].next - span;
}

char *hw_reserve(size_t size) {
    return reserve(size, false);
}

static void mark(hw_region *region, hw_region *owner, uintptr_t end) {
    for (size_t i = 0; i < MAX(granules_for(region->size), 1); i++) {
        hw_owners[HW_GRANULE_OF(region->base) + i] = owner;
        hw_ends[HW_GRANULE_OF(region->base) + i] = end;
    }
}

void hw_region_place(hw_region *region) {
    mark(region, region, (uintptr_t)region->base + region->size);
}

void hw_region_remove(hw_region *region) {
    mark(region, NULL, 0);
}

static GQueue *spare_for(size_t size, hw_memory_kind kind) {
    GHashTable *spare = halves[kind == HW_MEMORY_DEVICE].spare;
    void *key = GSIZE_TO_POINTER(granules_for(size));
    if (!g_hash_table_contains(spare, key))
        g_hash_table_insert(spare, key, g_queue_new());
    return g_hash_table_lookup(spare, key);
}

hw_region *hw_region_new(size_t size, hw_memory_kind kind) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    hw_region *region =
        spare_for(size, kind)->length > QUARANTINE ? g_queue_pop_head(spare_for(size, kind)) : NULL;
    char *base = region ? region->base : reserve(size, kind == HW_MEMORY_DEVICE);
    if (!base)
        return NULL;
    region = region ? region : g_new(hw_region, 1);
    *region = (hw_region){.base = base, .size = size, .kind = kind};
    if (kind != HW_MEMORY_STACK && size >= 4 * HW_GRANULE)
        madvise(base, size, MADV_HUGEPAGE);
    hw_region_place(region);
    return region;
}

hw_region *hw_region_adopt(void *base, size_t size, hw_memory_kind kind, const char *name) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    hw_region *region = g_new(hw_region, 1);
    *region = (hw_region){.base = base, .size = size, .kind = kind, .name = name};
    if (size)
        g_tree_replace(adopted, base, region);
    return region;
}

void hw_region_free(hw_region *region) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    region->freed = true;
    hw_forget_observations(region);
    if (!hw_is_in_arena(region->base) || hw_owners[HW_GRANULE_OF(region->base)] != region) {
        if (g_tree_lookup(adopted, region->base) == region)
            g_tree_remove(adopted, region->base);
        return;
    }
    mark(region, region, 0);
    madvise(region->base, region->size, MADV_DONTNEED);
    g_queue_push_tail(spare_for(region->size, region->kind), region);
}

static bool holds(const hw_region *region, const char *address, size_t size) {
    return region && !region->freed && address >= region->base && size <= region->size &&
           (size_t)(address - region->base) <= region->size - size;
}

static hw_region *adopted_before(const void *address) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    GTreeNode *after = g_tree_upper_bound(adopted, address);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(adopted);
    return node ? g_tree_node_value(node) : NULL;
}

hw_region *hw_region_holding(const void *address, size_t size) {
    static __thread hw_region *recent[4];
    static __thread unsigned oldest;
    if (hw_is_in_arena(address)) {
        hw_region *owner = hw_owners[HW_GRANULE_OF(address)];
        return holds(owner, address, size) ? owner : NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(recent); i++)
        if (holds(recent[i], address, size))
            return recent[i];
    hw_region *region = adopted_before(address);
    return holds(region, address, size) ? recent[oldest++ % G_N_ELEMENTS(recent)] = region : NULL;
}

hw_region *hw_region_near(const void *address) {
    const char *at = address;
    if (!hw_is_in_arena(address)) {
        hw_region *before = adopted_before(address);
        return before && (size_t)(at - before->base) < before->size + 4096 ? before : NULL;
    }
    size_t granule = HW_GRANULE_OF(address);
    hw_region *before = hw_owners[granule] ? hw_owners[granule] : hw_owners[granule - 1];
    hw_region *after = hw_owners[granule + 1];
    if (!before || !after)
        return before ? before : after;
    return at - (before->base + before->size) <= after->base - at ? before : after;
}

hw_memory_kind hw_emu_memory_kind_of(const void *address) {
    hw_region *region = hw_region_holding(address, 1);
    return region ? region->kind : HW_MEMORY_NONE;
}

static size_t *usage_of(hw_memory_kind kind) {
    return kind == HW_MEMORY_DEVICE ? &device_bytes : kind == HW_MEMORY_HEAP ? &heap_bytes : NULL;
}

// A large allocation maps one file of poison over and over, which costs nothing until it is
// touched.
static void poison(const hw_region *region) {
    enum { PIECE = 32 << 20, LARGE = 8 * PIECE };
    static int file;
    HW_ON_DEVICE;
    if (region->size >= LARGE && !file) {
        g_autofree char *piece = memset(g_malloc(PIECE), HW_POISON, PIECE);
        if ((file = memfd_create("poison", MFD_CLOEXEC)) < 0 || write(file, piece, PIECE) != PIECE)
            hw_fail(HW_STATUS_FAULT, NULL, NULL, "cannot make a file in memory: %s",
                    g_strerror(errno));
    }
    size_t done = 0;
    for (;
         region->size >= LARGE && region->kind == HW_MEMORY_DEVICE && done + PIECE <= region->size;
         done += PIECE)
        if (mmap(region->base + done, PIECE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) == MAP_FAILED)
            hw_fail(HW_STATUS_FAULT, NULL, NULL, "cannot map device memory: %s", g_strerror(errno));
    if (done)
        pkey_mprotect(region->base, done, PROT_READ | PROT_WRITE, device_key);
    memset(region->base + done, HW_POISON, region->size - done);
}

// Adds to the number of live allocations of the region's size, and returns what it was.
static unsigned count_size(const hw_region *region, int more) {
    void *key = GSIZE_TO_POINTER(2 * region->size + hw_is_pinned(region));
    int before = GPOINTER_TO_INT(g_hash_table_lookup(sizes, key));
    if (region->kind != HW_MEMORY_HEAP)
        g_hash_table_insert(sizes, key, GINT_TO_POINTER(before + more));
    return before;
}

uint64_t hw_use_of(const void *address) {
    const hw_region *region = hw_region_holding(address, 1);
    return region ? UINT64_C(1) << region->serial % 64 : 0;
}

GList *hw_allocations(void) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    return g_hash_table_get_keys(allocated);
}

hw_status hw_emu_memory_allocate(void **address, size_t size, hw_memory_kind kind) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    if (!address)
        return HW_INVALID_VALUE;
    *address = NULL;
    if (size == 0)
        return HW_SUCCESS;
    size_t *usage = usage_of(kind), limit = kind == HW_MEMORY_HEAP ? heap_limit : HW_DEVICE_BYTES;
    bool fits = usage ? size <= limit && *usage <= limit - size : size <= 4 * limit;
    hw_region *region = fits ? hw_region_new(size, kind) : NULL;
    if (!region)
        return HW_OUT_OF_MEMORY;
    if (usage) {
        *usage += size;
        poison(region);
    }
    if (kind == HW_MEMORY_DEVICE)
        hw_catch_crashes();
    region->device = *hw_emu_device();
    region->older = count_size(region, 1);
    region->serial = ++allocations;
    g_hash_table_add(allocated, region);
    *address = region->base;
    return HW_SUCCESS;
}

static void release(hw_region *region) {
    count_size(region, -1);
    if (usage_of(region->kind))
        *usage_of(region->kind) -= region->size;
    hw_region_free(region);
}

static bool free_if(void *address, hw_memory_kind kind, hw_memory_kind other_kind) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    hw_region *region = hw_region_holding(address, 1);
    if (!region || region->base != address ||
        (region->kind != kind && region->kind != other_kind) ||
        !g_hash_table_remove(allocated, region))
        return false;
    release(region);
    return true;
}

hw_status hw_memory_release(void *address, bool on_host) {
    bool freed = !address || (on_host ? free_if(address, HW_MEMORY_PINNED, HW_MEMORY_PINNED)
                                      : free_if(address, HW_MEMORY_DEVICE, HW_MEMORY_MANAGED));
    return freed ? HW_SUCCESS : HW_INVALID_VALUE;
}

hw_status hw_emu_memory_free(void *address, bool on_host) {
    const hw_region *region = hw_region_holding(address, 1);
    if (address)
        hw_emu_complete_all();
    if (region && region->is_of_graph)
        return HW_SUCCESS;
    return hw_memory_release(address, on_host);
}

hw_status hw_emu_memory_register(void *address, size_t size) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    if (!address || !size || hw_is_in_arena(address))
        return HW_INVALID_VALUE;
    hw_region *before = adopted_before((char *)address + size - 1);
    if (before && before->base + before->size > (char *)address)
        return HW_ALREADY_REGISTERED;
    hw_region *region = hw_region_adopt(address, size, HW_MEMORY_REGISTERED, NULL);
    region->older = count_size(region, 1);
    region->serial = ++allocations;
    g_hash_table_add(allocated, region);
    return HW_SUCCESS;
}

hw_status hw_emu_memory_unregister(void *address) {
    hw_emu_complete_all();
    return free_if(address, HW_MEMORY_REGISTERED, HW_MEMORY_REGISTERED) ? HW_SUCCESS
                                                                        : HW_NOT_REGISTERED;
}

size_t hw_emu_memory_in_use(void) {
    return device_bytes;
}

size_t *hw_emu_heap_limit(void) {
    return &heap_limit;
}

void hw_emu_device_reset(void) {
    hw_emu_complete_all();
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, allocated);
    for (hw_region *region; g_hash_table_iter_next(&each, (void **)&region, NULL);)
        if (region->device == *hw_emu_device()) {
            release(region);
            g_hash_table_iter_remove(&each);
        }
    hw_clear_lasting_error();
}

void *hw_emu_device_malloc(uint64_t size) {
    void *address;
    hw_commit();
    hw_current->traits &= ~HW_CAN_REPEAT;
    hw_emu_memory_allocate(&address, size, HW_MEMORY_HEAP);
    return address;
}

void hw_emu_device_free(const hw_site *site, void *address) {
    hw_commit();
    hw_current->traits &= ~HW_CAN_REPEAT;
    if (address && !free_if(address, HW_MEMORY_HEAP, HW_MEMORY_HEAP))
        hw_fail(HW_STATUS_FAULT, site, hw_emu_self, "free of %p, which malloc did not return",
                address);
}

int hw_emu_is_private(const void *address) {
    return hw_emu_memory_kind_of(address) == HW_MEMORY_STACK;
}

int hw_emu_is_constant(const void *address) {
    return hw_emu_memory_kind_of(address) == HW_MEMORY_CONSTANT;
}

void hw_guard_page(void *address) {
    mprotect(address, 16 << 10, PROT_NONE);
}
