// ranks: 2
#include "check.h"

enum { NAME = 128, MOST = 256 };

static MPI_T_cvar_handle open_cvar(const char *name)
{
    MPI_T_cvar_handle handle;
    int index, count;
    CHECK_EQ(MPI_T_cvar_get_index(name, &index), MPI_SUCCESS);
    CHECK_EQ(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count), MPI_SUCCESS);
    CHECK(count >= 1);
    return handle;
}

static void check_cvar(int index)
{
    char name[NAME];
    int length = NAME, described = 0, found, binding, scope;
    MPI_Datatype type;
    MPI_T_cvar_get_info(index, name, &length, NULL, &type, NULL, NULL, &described, &binding,
                        &scope);
    if (strstr("PARCELL_CHECK PARCELL_TRANSPORT PARCELL_PRETEND_HOSTS", name))
        CHECK_EQ(scope, MPI_T_SCOPE_ALL_EQ);
    CHECK((size_t)length == strlen(name) + 1 && described > 1 && binding == MPI_T_BIND_NO_OBJECT);
    CHECK(type == MPI_INT || type == MPI_COUNT || type == MPI_CHAR);
    MPI_T_cvar_get_index(name, &found);
    CHECK_EQ(found, index);
}

static void check_pvar(int index)
{
    char name[NAME];
    int length = NAME, class, found, read_only;
    MPI_Datatype type;
    MPI_T_pvar_get_info(index, name, &length, NULL, &class, &type, NULL, NULL, NULL, NULL,
                        &read_only, NULL, NULL);
    CHECK(type == MPI_UNSIGNED_LONG_LONG && read_only == (class == MPI_T_PVAR_CLASS_LEVEL));
    MPI_T_pvar_get_index(name, class, &found);
    CHECK_EQ(found, index);
    CHECK_EQ(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_TIMER, &found), MPI_T_ERR_INVALID_NAME);
}

/* Takes its variables off the two counts. */
static void check_category(int category, int *cvars_left, int *pvars_left)
{
    char name[NAME];
    int length = NAME, cvars, pvars, inner, events, found, indices[MOST];
    MPI_T_category_get_info(category, name, &length, NULL, NULL, &cvars, &pvars, &inner);
    MPI_T_category_get_index(name, &found);
    MPI_T_category_get_num_events(category, &events);
    CHECK(found == category && inner == 0 && events == 0);
    indices[1] = -1;
    CHECK_EQ(MPI_T_category_get_categories(category, MOST, indices), MPI_SUCCESS);
    CHECK_EQ(MPI_T_category_get_events(category, MOST, indices), MPI_SUCCESS);
    MPI_T_category_get_cvars(category, 1, indices);
    CHECK_EQ(indices[1], -1);
    MPI_T_category_get_cvars(category, MOST, indices);
    for (int i = 0; i < cvars; i++)
        check_cvar(indices[i]);
    MPI_T_category_get_pvars(category, MOST, indices);
    for (int i = 0; i < pvars; i++)
        check_pvar(indices[i]);
    *cvars_left -= cvars;
    *pvars_left -= pvars;
}

static void every_variable_is_in_one_category(void)
{
    int categories, cvars, pvars, stamp = -1, later = -2;
    MPI_T_category_changed(&stamp);
    MPI_T_category_get_num(&categories);
    MPI_T_cvar_get_num(&cvars);
    MPI_T_pvar_get_num(&pvars);
    CHECK(cvars > 0 && pvars > 0);
    for (int category = 0; category < categories; category++)
        check_category(category, &cvars, &pvars);
    CHECK(cvars == 0 && pvars == 0);
    CHECK_EQ(MPI_T_category_get_cvars(categories, 0, NULL), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQ(MPI_T_category_get_num(NULL), MPI_T_ERR_INVALID);
    MPI_T_category_changed(&later);
    CHECK_EQ(later, stamp);
}

static void choices_are_an_enumeration(void)
{
    char name[NAME];
    int index, length = NAME, count, value, chosen;
    MPI_T_enum choices;
    MPI_T_cvar_get_index("PARCELL_SINGLE_COPY", &index);
    MPI_T_cvar_get_info(index, NULL, NULL, NULL, NULL, &choices, NULL, NULL, NULL, NULL);
    MPI_T_enum_get_info(choices, &count, NULL, NULL);
    CHECK_EQ(count, 3);
    MPI_T_enum_get_item(choices, 2, &value, name, &length);
    CHECK_TEXT(name, "off");
    MPI_T_cvar_handle handle = open_cvar("PARCELL_SINGLE_COPY");
    MPI_T_cvar_read(handle, &chosen);
    CHECK_EQ(chosen, value);
    CHECK_ERROR(MPI_T_cvar_write(handle, &count), MPI_T_ERR_INVALID, "from 0 to 2");
    CHECK_EQ(MPI_T_enum_get_item(choices, 3, &value, NULL, NULL), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQ(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
}

static void text_is_written_and_read(void)
{
    static char text[4096];
    MPI_T_cvar_handle handle = open_cvar("PARCELL_SUBFILE_DIR"), stale = handle;
    MPI_T_cvar_write(handle, "first");
    MPI_T_cvar_write(handle, "second");
    MPI_T_cvar_read(handle, text);
    CHECK_TEXT(text, "second");
    MPI_T_cvar_handle_free(&handle);
    CHECK(handle == MPI_T_CVAR_HANDLE_NULL);
    CHECK_EQ(MPI_T_cvar_read(stale, text), MPI_T_ERR_INVALID_HANDLE);
}

static MPI_T_pvar_handle open_pvar(MPI_T_pvar_session session, const char *name, int class)
{
    MPI_T_pvar_handle handle;
    int index, count;
    CHECK_EQ(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    CHECK_EQ(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count), MPI_SUCCESS);
    CHECK_EQ(count, 1);
    return handle;
}

static unsigned long long value_of(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    unsigned long long value;
    CHECK_EQ(MPI_T_pvar_read(session, handle, &value), MPI_SUCCESS);
    return value;
}

static void exchange(int bytes)
{
    static char out[1 << 20], in[1 << 20];
    int peer = 1 - world_rank();
    MPI_Sendrecv(out, bytes, MPI_BYTE, peer, 0, in, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* So that nothing from the peer's next step arrives before this rank is ready for it. */
static void counted_exchange(int bytes)
{
    exchange(0);
    exchange(bytes);
}

static void totals_count_while_started(MPI_T_pvar_session session, MPI_T_pvar_session other)
{
    MPI_T_pvar_handle bytes = open_pvar(session, "pipelined_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle apart = open_pvar(other, "pipelined_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    unsigned long long value = 5;
    counted_exchange(100000);
    CHECK_EQ(value_of(session, bytes), 0);
    MPI_T_pvar_start(session, bytes);
    MPI_T_pvar_start(other, MPI_T_PVAR_ALL_HANDLES);
    counted_exchange(200000);
    MPI_T_pvar_stop(session, bytes);
    MPI_T_pvar_write(other, apart, &value);
    counted_exchange(20000); /* long only because the eager limit was lowered */
    CHECK_EQ(value_of(other, apart), 20005);
    MPI_T_pvar_readreset(session, bytes, &value);
    CHECK(value == 200000 && value_of(session, bytes) == 0);
    MPI_T_pvar_reset(other, apart);
    CHECK_EQ(value_of(other, apart), 0);
    CHECK_EQ(MPI_T_pvar_read(session, apart, &value), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQ(MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &value), MPI_T_ERR_INVALID_HANDLE);
    MPI_T_pvar_handle_free(session, &bytes);
    CHECK(bytes == MPI_T_PVAR_HANDLE_NULL);
}

static void levels_follow_the_queues(MPI_T_pvar_session session)
{
    MPI_T_pvar_handle posted = open_pvar(session, "posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Request requests[3];
    for (int i = 0; i < COUNT_OF(requests); i++)
        MPI_Irecv(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
    CHECK_EQ(MPI_T_pvar_stop(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK_EQ(MPI_T_pvar_reset(session, posted), MPI_T_ERR_PVAR_NO_WRITE);
    CHECK_EQ(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
    CHECK_EQ(value_of(session, posted), 3);
    for (int i = 0; i < COUNT_OF(requests); i++)
        MPI_Send(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF);
    MPI_Waitall(COUNT_OF(requests), requests, MPI_STATUSES_IGNORE);
    CHECK_EQ(value_of(session, posted), 0);
}

static void performance_variables(void)
{
    MPI_T_pvar_session session, other, stale;
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_session_create(&other);
    totals_count_while_started(session, other);
    levels_follow_the_queues(session);
    stale = session;
    MPI_T_pvar_session_free(&session);
    CHECK(session == MPI_T_PVAR_SESSION_NULL);
    CHECK_EQ(MPI_T_pvar_start(stale, MPI_T_PVAR_ALL_HANDLES), MPI_T_ERR_INVALID_SESSION);
}

static void there_are_no_events(void)
{
    const int bad_index = MPI_T_ERR_INVALID_INDEX, bad = MPI_T_ERR_INVALID_HANDLE;
    const MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_NONE;
    MPI_T_event_registration registration = NULL;
    MPI_Info info;
    MPI_Count time;
    int events = -1, sources = -1, index;
    MPI_T_event_get_num(&events);
    MPI_T_source_get_num(&sources);
    CHECK(events == 0 && sources == 0);
    CHECK_EQ(MPI_T_event_get_index("send", &index), MPI_T_ERR_INVALID_NAME);
    CHECK_EQ(MPI_T_event_get_info(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), bad_index);
    CHECK_EQ(MPI_T_event_handle_alloc(0, NULL, MPI_INFO_NULL, &registration), bad_index);
    CHECK_EQ(MPI_T_source_get_info(0, 0, 0, 0, 0, 0, 0, 0, 0), bad_index);
    CHECK_EQ(MPI_T_source_get_timestamp(0, &time), bad_index);
    CHECK_EQ(MPI_T_event_handle_free(registration, NULL, NULL), bad);
    CHECK_EQ(MPI_T_event_handle_set_info(registration, MPI_INFO_NULL), bad);
    CHECK_EQ(MPI_T_event_handle_get_info(registration, &info), bad);
    CHECK_EQ(MPI_T_event_register_callback(registration, safety, MPI_INFO_NULL, NULL, NULL), bad);
    CHECK_EQ(MPI_T_event_callback_set_info(registration, safety, MPI_INFO_NULL), bad);
    CHECK_EQ(MPI_T_event_callback_get_info(registration, safety, &info), bad);
    CHECK_EQ(MPI_T_event_set_dropped_handler(registration, NULL), bad);
    CHECK_EQ(MPI_T_event_read(NULL, 0, &time), bad);
    CHECK_EQ(MPI_T_event_copy(NULL, &time), bad);
    CHECK_EQ(MPI_T_event_get_timestamp(NULL, &time), bad);
    CHECK_EQ(MPI_T_event_get_source(NULL, &index), bad);
}

int main(void)
{
    int count, provided;
    MPI_Count limit = 8192;
    setenv("PARCELL_SINGLE_COPY", "off", 1);
    CHECK_EQ(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQ(provided, MPI_THREAD_MULTIPLE);
    CHECK_EQ(MPI_T_finalize(), MPI_SUCCESS);
    every_variable_is_in_one_category();
    choices_are_an_enumeration();
    MPI_T_cvar_handle eager = open_cvar("PARCELL_EAGER_LIMIT");
    CHECK_EQ(MPI_T_cvar_write(eager, &limit), MPI_SUCCESS);
    MPI_Init(NULL, NULL);
    CHECK_ERROR(MPI_T_cvar_write(eager, &limit), MPI_T_ERR_CVAR_SET_NEVER, "before MPI starts");
    text_is_written_and_read();
    performance_variables();
    there_are_no_events();
    MPI_Finalize();
    CHECK_EQ(MPI_T_finalize(), MPI_SUCCESS);
    CHECK_EQ(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    CHECK_EQ(MPI_T_cvar_read(eager, &limit), MPI_T_ERR_INVALID_HANDLE);
    MPI_T_finalize();
}
