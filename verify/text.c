#include "verify/text.h"

#include "base/arrays.h"
#include "base/hash.h"

#include <math.h>

enum { LONGEST_QUOTE = 100, LONGEST_NUMBER = 400 };

typedef struct {
    const char *at, *end;
} span;

static span span_of(GBytes *bytes) {
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size), *none = "";
    return data ? (span){data, data + size} : (span){none, none};
}

static span take_line(span *text) {
    const char *end = memchr(text->at, '\n', text->end - text->at) ?: text->end;
    span line = {text->at, end};
    text->at = MIN(end + 1, text->end);
    return line;
}

static bool are_equal(span a, span b) {
    return a.end - a.at == b.end - b.at && memcmp(a.at, b.at, a.end - a.at) == 0;
}

typedef struct {
    span text;
    bool is_number;
    double value, last_digit; // the second is 0 for a whole number
} token;

static void read_number(token *t, span *line) {
    g_autofree char *text = g_strndup(line->at, MIN(line->end - line->at, LONGEST_NUMBER));
    char *end;
    t->value = g_ascii_strtod(text, &end);
    t->is_number = end > text && (isfinite(t->value) || !g_ascii_isalpha(*end));
    if (!t->is_number)
        return;
    line->at += end - text;
    *end = '\0';
    const char *point = strchr(text, '.'),
               *exponent = strpbrk(text, "xX") ? NULL : strpbrk(text, "eE");
    double digits = point ? (double)strspn(point + 1, "0123456789") : 0;
    t->last_digit = digits || exponent
                        ? pow(10, (exponent ? g_ascii_strtod(exponent + 1, NULL) : 0) - digits)
                        : 0;
}

// A number, a word or one other character. Blanks only part them, as they pad columns.
static token take_token(span *line) {
    while (line->at < line->end && g_ascii_isspace(*line->at))
        line->at++;
    token t = {.text = {line->at, line->at}};
    if (line->at == line->end)
        return t;
    if (g_ascii_isdigit(*line->at) || strchr("+-.inIN", *line->at))
        read_number(&t, line);
    bool is_word = !t.is_number && (g_ascii_isalpha(*line->at) || *line->at == '_');
    line->at += !t.is_number;
    while (is_word && line->at < line->end && (g_ascii_isalnum(*line->at) || *line->at == '_'))
        line->at++;
    t.text.end = line->at;
    return t;
}

static bool speaks_of_time(span line) {
    g_autofree char *text = g_strndup(line.at, line.end - line.at);
    return g_regex_match_simple(
        "time|elapsed|latency|bandwidth|throughput|speed|flop|second|cycle|\\btook\\b|"
        "[\\d\\s(][mun]?s(ecs?)?\\b|/s(ec)?\\b|0x[0-9a-f]{9}",
        text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

// `controls` are that line of each control, and move on with it.
static bool lines_agree(span original, span port, GArray *controls, const hw_text_rules *rules) {
    for (span line = original;;) {
        token a = take_token(&line), b = take_token(&port);
        double allowed = 1.001 * MAX(a.last_digit, b.last_digit);
        allowed += allowed > 0 ? rules->relative * fabs(a.value) : 0;
        bool is_free = false;
        HW_EACH (span, control, controls) {
            token c = take_token(control);
            is_free |= !rules->is_bounded && c.is_number && !are_equal(a.text, c.text);
            allowed = c.is_number && rules->is_bounded ? MAX(allowed, 2 * fabs(a.value - c.value))
                                                       : allowed;
        }
        if (!are_equal(a.text, b.text) &&
            !(a.is_number && b.is_number &&
              (is_free || (allowed > 0 && fabs(a.value - b.value) <= allowed) ||
               (isnan(a.value) && isnan(b.value)) ||
               (rules->guesses_times && speaks_of_time(original)))))
            return false;
        if (a.text.at == a.text.end)
            return true;
    }
}

static char *quoted(span line) {
    g_autofree char *text = g_utf8_make_valid(line.at, MIN(line.end - line.at, LONGEST_QUOTE));
    for (char *at = text; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return g_strdup_printf("\"%s%s\"", text, line.end - line.at > LONGEST_QUOTE ? "..." : "");
}

static char *compare_bytes(span a, span b) {
    size_t at = 0;
    while (a.at + at < a.end && b.at + at < b.end && a.at[at] == b.at[at])
        at++;
    return g_strdup_printf(
        "byte %zu: the original has %td bytes, and the port %td that differ from there on", at,
        a.end - a.at, b.end - b.at);
}

char *hw_compare_texts(GBytes *original, GBytes *port, const hw_text_rules *rules) {
    span a = span_of(original), b = span_of(port);
    if (are_equal(a, b))
        return NULL;
    if (memchr(a.at, '\0', a.end - a.at))
        return compare_bytes(a, b);
    g_autoptr(GArray) texts = g_array_new(false, false, sizeof(span)),
                      lines = g_array_new(false, false, sizeof(span));
    for (guint i = 0; rules->controls && i < rules->controls->len; i++)
        g_array_append_vals(texts, (span[]){span_of(rules->controls->pdata[i])}, 1);
    for (size_t number = 1; a.at < a.end || b.at < b.end; number++) {
        bool has_one = a.at < a.end, has_other = b.at < b.end;
        span one = take_line(&a), other = take_line(&b);
        g_array_set_size(lines, 0);
        HW_EACH (span, text, texts)
            g_array_append_vals(lines, (span[]){take_line(text)}, 1);
        if (are_equal(one, other) || lines_agree(one, other, lines, rules))
            continue;
        g_autofree char *expected = has_one ? quoted(one) : NULL,
                        *found = has_other ? quoted(other) : NULL;
        return g_strdup_printf("line %zu: the original has %s, the port has %s", number,
                               expected ?: "no more", found ?: "no more");
    }
    return NULL;
}

static guint64 hash_of_lines(GBytes *bytes) {
    guint64 sum = 0;
    for (span text = span_of(bytes); text.at < text.end;) {
        span line = take_line(&text);
        sum += g_ascii_strtoull(hw_hash_of(line.at, line.end - line.at).hex + 16, NULL, 16);
    }
    return sum;
}

bool hw_have_same_lines(GBytes *one, GBytes *other) {
    return hash_of_lines(one) == hash_of_lines(other);
}

char *hw_line_with_new_word(GBytes *text, GBytes *other) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int is_known = 1; is_known >= 0; is_known--)
        for (span rest = span_of(is_known ? other : text); rest.at < rest.end;) {
            span line = take_line(&rest), words = line;
            for (token t; (t = take_token(&words)).text.at < line.end;)
                if (!t.is_number && g_ascii_isalpha(*t.text.at) &&
                    g_hash_table_add(known, g_strndup(t.text.at, t.text.end - t.text.at)) &&
                    !is_known)
                    return quoted(line);
        }
    return NULL;
}
