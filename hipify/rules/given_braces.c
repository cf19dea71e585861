// Braces that get their type from a function's parameter, or from a standard container's elements.
#include "hipify/rules/initializers.h"
#include "hipify/rules/rules.h"

#define CONTAINERS "vector array deque list initializer_list host_vector device_vector"

static bool needs_port(const hw_initializers *context, const hw_token *type) {
    return type && hw_components(context->aliases, type) != HW_ANY_COMPONENTS &&
           hw_holds_vector(context, type);
}

// The type of a parameter that is passed by value or by reference, or NULL.
static const hw_token *parameter_type(hw_range parameter) {
    const hw_token *type = parameter.first + hw_is(parameter.first, "const");
    const hw_token *name = type + 1 + hw_is(type + 1, "const");
    name += hw_is_one_of(name, "& &&");
    return name >= parameter.last || hw_is(name + 1, "=") ? type : NULL;
}

static bool takes_so_many(const hw_range *parameters, int count, int given) {
    return count == given ||
           (count > given && hw_mentions(parameters[given], &(hw_token){.text = "=", .length = 1}));
}

// `f({1, 2})`, where all overloads for that many arguments take one type, or else a number.
static const hw_token *argument_type(const hw_initializers *context, const hw_token *open) {
    const hw_token *call = hw_parent(open), *type = NULL;
    hw_range arguments[HW_MAX_ARGUMENTS], parameters[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(call, arguments, false), position = 0;
    while (position < count && arguments[position].first != open)
        position++;
    bool has_one = hw_expression_at(open + 1).last + 1 == hw_partner(open);
    HW_EACH (hw_token *, use, hw_uses_of(context->unit, call - 1)) {
        if (hw_is(*use - 1, "define") || position >= count)
            return NULL;
        if (!hw_is(*use + 1, "(") || hw_in_body(*use) || (*use)->flags & HW_IN_DIRECTIVE ||
            !(hw_is_declaration(*use) || hw_is_in_class(*use)) ||
            !takes_so_many(parameters, hw_split_arguments(*use + 1, parameters, false), count))
            continue;
        const hw_token *own = parameter_type(parameters[position]);
        if (own && own->kind == HW_KEYWORD && !has_one)
            continue;
        if (!own || (type && !hw_same(own, type)))
            return NULL;
        type = own;
    }
    return type;
}

// The < in the type of a variable that is a container, or NULL.
static const hw_token *container_of(const hw_initializers *context, const hw_token *name) {
    const hw_token *declared = hw_declaration_of(context->unit, name);
    const hw_token *close = declared ? declared - 1 - hw_is(declared - 1, "&") : NULL;
    const hw_token *less = close && hw_is(close, ">") ? hw_template_open(close) : NULL;
    return less && hw_is_one_of(less - 1, CONTAINERS) && hw_is_char(less + 2, ",>") &&
                   !hw_is(declared + 1, "[")
               ? less
               : NULL;
}

// Only std::array may leave braces out. In `{{a, b}}` the inner ones may be a whole container's.
static void port_elements(const hw_initializers *context, const hw_token *less,
                          const hw_token *open) {
    static const hw_token bounds[] = {
        {"[", 1, 1, .kind = HW_PUNCTUATION}, {"]", 1, -1, .kind = HW_PUNCTUATION}, {.text = ""}};
    bool is_doubled = hw_is(open + 1, "{") && hw_next(open + 1) == hw_partner(open);
    if (hw_is(less - 1, "array")) {
        guint before = context->source->edits->len;
        hw_port_initializer(context, (hw_member){less + 1, NULL, bounds}, open + is_doubled);
        if (!is_doubled && context->source->edits->len > before)
            hw_wrap(context->source, hw_inside(open), "{", "}");
    } else if (!is_doubled || open[2].kind == HW_LITERAL) {
        for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
            if (hw_is_char(t - 1, "{,"))
                hw_port_initializer(context, (hw_member){.type = less + 1}, t);
    }
}

// The container that gets the braces as one element, by a member, its constructor or a subscript.
static const hw_token *taker_of_element(const hw_token *open) {
    if (hw_is(open - 1, "="))
        return hw_is(open - 2, "]") && open[-2].partner ? hw_partner(open - 2) - 1 : NULL;
    const hw_token *callee = hw_parent(open) - 1;
    if (!hw_is_member_access(callee))
        return hw_is(open - 1, ",") && hw_is(callee - 1, ">") ? callee : NULL;
    return hw_is_one_of(callee, "push_back push_front fill") ||
                   (hw_is(open - 1, ",") && hw_is_one_of(callee, "resize assign"))
               ? callee - 2
               : NULL;
}

static void port(const hw_initializers *context, const hw_token *open) {
    const hw_token *call = hw_is_char(open - 1, "(,") ? hw_parent(open) : NULL;
    if (call && !(hw_is(call, "(") && call[-1].kind == HW_IDENTIFIER))
        return;
    const hw_token *taker = call || hw_is(open - 1, "=") ? taker_of_element(open) : NULL;
    const hw_token *less = taker  ? container_of(context, taker)
                           : call ? NULL
                                  : container_of(context, open - 1 - hw_is(open - 1, "="));
    const hw_token *type = less ? less + 1 : call ? argument_type(context, open) : NULL;
    if (needs_port(context, type) && less && !taker)
        port_elements(context, less, open);
    else if (needs_port(context, type))
        hw_port_initializer(context, (hw_member){.type = type}, open);
}

void hw_port_given_braces(const hw_initializers *context) {
    HW_EACH_OF (open, context->source, "{")
        if (open->partner > 1 && !(open->flags & HW_NATIVE) && !hw_is_exhausted(context->unit) &&
            (hw_is_char(open - 1, "(,") ? open->parent != 0
                                        : hw_is(open - 1, "=") || hw_is(open - 2, ">")))
            port(context, open);
}
