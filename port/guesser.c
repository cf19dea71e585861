#include "port/guesser.h"

// Three are enough to tell one from several, even if one of them is the includer.
typedef struct {
    hw_input *some[3];
    int count;
} choice;

// The files with one ending that an include path at or below one folder would find.
typedef struct {
    choice usual, all;
} vicinity;

typedef struct {
    GPtrArray *files;
    GHashTable *by_folder; // → vicinity; made when first needed
    bool is_split;         // of a bare file name: its files are listed under longer endings too
} ending;

struct hw_guesser {
    GHashTable *endings; // the last parts of a path → ending
};

static void free_ending(void *data) {
    ending *e = data;
    g_ptr_array_unref(e->files);
    g_clear_pointer(&e->by_folder, g_hash_table_unref);
    g_free(e);
}

static void list_under(hw_guesser *guesser, char *text, hw_input *input) {
    ending *e = g_hash_table_lookup(guesser->endings, text);
    if (!e) {
        g_hash_table_insert(guesser->endings, text, e = g_new0(ending, 1));
        e->files = g_ptr_array_new();
    }
    g_ptr_array_add(e->files, input);
}

hw_guesser *hw_guesser_new(const GPtrArray *inputs) {
    hw_guesser *guesser = g_new(hw_guesser, 1);
    guesser->endings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_ending);
    for (guint i = 0; i < inputs->len; i++) {
        hw_input *input = inputs->pdata[i];
        if (input->kind == HW_FILE && input->root && input->root->is_whole)
            list_under(guesser, strrchr(input->real, '/') + 1, input);
    }
    return guesser;
}

void hw_guesser_free(hw_guesser *guesser) {
    g_hash_table_unref(guesser->endings);
    g_free(guesser);
}

static ending *ending_of(hw_guesser *guesser, const char *spelling) {
    const char *slash = strrchr(spelling, '/');
    ending *name = g_hash_table_lookup(guesser->endings, slash ? slash + 1 : spelling);
    if (!name || !slash)
        return name;
    for (guint i = 0; !name->is_split && i < name->files->len; i++) {
        hw_input *input = name->files->pdata[i];
        for (char *p = input->real, *next; (next = strchr(p + 1, '/')); p = next)
            list_under(guesser, p + 1, input);
    }
    name->is_split = true;
    return g_hash_table_lookup(guesser->endings, spelling);
}

static void offer(choice *c, hw_input *input) {
    if (c->count < (int)G_N_ELEMENTS(c->some))
        c->some[c->count++] = input;
}

// Cuts the last part off a folder, for which "" is the top. False if it is the top.
static bool go_up(char *folder) {
    char *slash = strrchr(folder, '/');
    if (slash)
        *slash = '\0';
    return slash;
}

static void index_file(GHashTable *by_folder, hw_input *input, size_t ending_length) {
    g_autofree char *base = g_strndup(input->real, strlen(input->real) - ending_length - 1);
    g_autofree char *folder = g_strdup(base);
    do {
        vicinity *v = g_hash_table_lookup(by_folder, folder);
        if (!v)
            g_hash_table_insert(by_folder, g_strdup(folder), v = g_new0(vicinity, 1));
        offer(&v->all, input);
        if (g_strv_contains((const char *const[]){"", "/include", "/inc", "/src", NULL},
                            base + strlen(folder)))
            offer(&v->usual, input);
    } while (go_up(folder));
}

// Whether the choice has a file other than the includer. If it has just one, that is `*only`.
static bool choose(const choice *c, const hw_input *includer, hw_input **only) {
    int others = 0;
    for (int i = 0; i < c->count; i++)
        if (c->some[i] != includer)
            *only = others++ ? NULL : c->some[i];
    return others;
}

hw_input *hw_guess(hw_guesser *guesser, const hw_input *includer, const hw_include *include) {
    ending *e = ending_of(guesser, include->spelling);
    if (!e)
        return NULL;
    if (!e->by_folder) {
        e->by_folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (guint i = 0; i < e->files->len; i++)
            index_file(e->by_folder, e->files->pdata[i], strlen(include->spelling));
    }
    hw_input *only = NULL;
    g_autofree char *folder = g_strdup(includer->real);
    while (go_up(folder)) {
        const vicinity *v = g_hash_table_lookup(e->by_folder, folder);
        if (v && (choose(&v->usual, includer, &only) ||
                  (!include->header && choose(&v->all, includer, &only))))
            break;
    }
    return only;
}
