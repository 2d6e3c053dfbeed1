// ranks: 1
#include "check.h"
#include "random.h"

enum { KEYS = 40, STEPS = 4000 };

struct model {
    int count;
    struct {
        char key[16], value[64];
    } pairs[KEYS];
};

static int place_of(const struct model *model, const char *key)
{
    int place = 0;
    while (place < model->count && strcmp(model->pairs[place].key, key) != 0)
        place++;
    return place;
}

static void compare(MPI_Info info, const struct model *model)
{
    int count;
    MPI_Info_get_nkeys(info, &count);
    CHECK_EQ(count, model->count);
    for (int i = 0; i < count; i++) {
        char key[MPI_MAX_INFO_KEY], value[64];
        int length = sizeof value, found;
        MPI_Info_get_nthkey(info, i, key);
        CHECK_TEXT(key, model->pairs[i].key);
        MPI_Info_get_string(info, key, &length, value, &found);
        CHECK(found);
        CHECK_TEXT(value, model->pairs[i].value);
        CHECK_EQ(length, strlen(value) + 1);
    }
}

static void change(MPI_Info info, struct model *model, struct random *random)
{
    char key[16];
    snprintf(key, sizeof key, "key %d", random_between(random, 1, KEYS));
    int place = place_of(model, key);
    if (place < model->count && random_between(random, 0, 1)) {
        MPI_Info_delete(info, key);
        model->pairs[place] = model->pairs[--model->count];
        return;
    }
    model->count += place == model->count;
    memcpy(model->pairs[place].key, key, sizeof key);
    snprintf(model->pairs[place].value, sizeof model->pairs[place].value, "%.*d",
             random_between(random, 0, 50), random_between(random, 0, 3));
    MPI_Info_set(info, key, model->pairs[place].value);
}

static void follow_the_model(uint64_t stream)
{
    struct random random = random_stream(stream);
    struct model model = {0};
    MPI_Info info, copy;
    MPI_Info_create(&info);
    for (int step = 0; step < STEPS; step++) {
        change(info, &model, &random);
        if (step % 100 == 0) {
            MPI_Info_dup(info, &copy);
            MPI_Info_free(&info);
            CHECK(info == MPI_INFO_NULL);
            info = copy;
        }
        compare(info, &model);
    }
    MPI_Info_free(&info);
}

static void short_buffers_get_what_fits(MPI_Info info)
{
    char value[8] = "#######";
    int length = 0, found;
    MPI_Info_set(info, "colour", "yellow");
    MPI_Info_get_string(info, "colour", &length, NULL, &found);
    CHECK(found && length == 7);
    length = 3;
    MPI_Info_get_string(info, "colour", &length, value, &found);
    CHECK(length == 7 && memcmp(value, "ye\0####", 8) == 0);
    MPI_Info_get(info, "colour", 4, value, &found);
    CHECK(found && memcmp(value, "yell\0##", 8) == 0);
    MPI_Info_get_valuelen(info, "colour", &length, &found);
    CHECK(found && length == 6);
    MPI_Info_get_string(info, "Colour", &length, value, &found);
    CHECK(!found && length == 6);
    CHECK_TEXT(value, "yell");
}

static void limits_are_exact(MPI_Info info)
{
    char text[MPI_MAX_INFO_VAL + 2] = "", key[MPI_MAX_INFO_KEY];
    memset(text, 'x', MPI_MAX_INFO_KEY - 1);
    CHECK_EQ(MPI_Info_set(info, text, ""), MPI_SUCCESS);
    MPI_Info_get_nthkey(info, 1, key);
    CHECK_TEXT(key, text);
    memset(text, 'x', MPI_MAX_INFO_VAL);
    CHECK_EQ(MPI_Info_set(info, "long", text), MPI_SUCCESS);
    CHECK_ERROR(MPI_Info_set(info, text, ""), MPI_ERR_INFO_KEY, "1024 characters");
    text[MPI_MAX_INFO_VAL] = 'x';
    CHECK_ERROR(MPI_Info_set(info, "long", text), MPI_ERR_INFO_VALUE, "1025 characters");
    CHECK_ERROR(MPI_Info_set(info, "", "x"), MPI_ERR_INFO_KEY, "0 characters");
    CHECK_ERROR(MPI_Info_get_nthkey(info, 3, key), MPI_ERR_ARG, "n is 3");
    CHECK_ERROR(MPI_Info_get_nthkey(info, -1, key), MPI_ERR_ARG, "n is -1");
}

static void mistakes_are_named(MPI_Info info)
{
    MPI_Info stale = info, environment = MPI_INFO_ENV;
    int length = 4, found;
    CHECK_ERROR(MPI_Info_delete(info, "absent"), MPI_ERR_INFO_NOKEY, "\"absent\"");
    CHECK_ERROR(MPI_Info_get_string(info, "a", &length, NULL, &found), MPI_ERR_ARG, "value");
    CHECK_ERROR(MPI_Info_set(MPI_INFO_NULL, "a", "b"), MPI_ERR_INFO, "MPI_INFO_NULL");
    CHECK_ERROR(MPI_Info_free(&environment), MPI_ERR_INFO, "MPI_INFO_ENV");
    MPI_Info_free(&info);
    CHECK_ERROR(MPI_Info_set(stale, "a", "b"), MPI_ERR_INFO, "stale");
}

int main(void)
{
    follow_the_model(1);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Init(NULL, NULL);
    return_errors();
    short_buffers_get_what_fits(info);
    limits_are_exact(info);
    mistakes_are_named(info);
    MPI_Finalize();
    follow_the_model(2);
}
