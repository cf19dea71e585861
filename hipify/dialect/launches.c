// nvcc takes `<< <` and `>> >` with anything blank in between, which is how some editors format
// a launch. Clang needs each as one token.
#include "hipify/dialect/dialect.h"

static void join(hw_source *source, const hw_token *pair) {
    const char *gap = hw_end(pair), *third = pair[1].text;
    if (gap == third)
        return;
    if (gap + strspn(gap, " \t") == third) {
        hw_edit(source, pair, gap, third, "");
        return;
    }
    hw_insert_after(source, pair, hw_is(pair, "<<") ? "<" : ">");
    hw_replace(source, pair + 1, "");
}

// In a macro the arguments may follow later, or the whole tail may.
static const hw_token *find_closer(const hw_token *opener) {
    const hw_token *t = opener + 2;
    for (; t->kind != HW_END && !hw_is_char(t, ";)]}"); t = hw_next(t))
        if (hw_is(t, ">>") && hw_is(t + 1, ">") && !hw_is_one_of(t + 2, "> >> :: ,"))
            return t;
        else if (hw_is(t, "<<") && hw_is(t + 1, "<"))
            break;
    return NULL;
}

// nvcc also takes a braced list for the size of the grid or the block.
static void name_braced_sizes(hw_source *source, const hw_token *opener, const hw_token *closer) {
    static const char *const types[] = {"dim3", "dim3", "size_t"};
    size_t position = 0;
    for (const hw_token *t = opener + 2; t < closer; t = hw_next(t)) {
        t = hw_template_close(t) && hw_template_close(t) < closer ? hw_template_close(t) : t;
        position += hw_is(t, ",");
        if (hw_is(t, "{") && position == 3 && t->partner == 1 && hw_is(t - 1, ","))
            hw_replace_range(source, (hw_range){t, t + 1}, "0");
        else if (hw_is(t, "{") && position < 3 && (t == opener + 2 || hw_is(t - 1, ",")))
            hw_insert_before(source, t, types[position]);
    }
}

void hw_port_launch_syntax(hw_source *source) {
    HW_EACH_OF (token, source, "<< >>") {
        // A macro may hold the closing chevrons alone.
        const hw_token *name =
            hw_is(token, ">>") && token[-1].partner < 0 ? hw_partner(token - 1) - 1 : token - 1;
        if (hw_is(token, ">>") && hw_is(token + 1, ">") && hw_is(name - 1, "define"))
            join(source, token);
        if (!hw_is(token, "<<") || !hw_is(token + 1, "<"))
            continue;
        if (hw_is(token - 1, "operator")) {
            if (hw_end(token) == token[1].text)
                hw_insert_after(source, token, " ");
            continue;
        }
        join(source, token);
        const hw_token *closer = find_closer(token);
        if (!closer)
            continue;
        name_braced_sizes(source, token, closer);
        join(source, closer);
    }
}
