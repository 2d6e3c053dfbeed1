// ranks: 1
#include "check.h"

static const char *text_of(int code)
{
    static char text[MPI_MAX_ERROR_STRING];
    int length;
    CHECK_EQ(MPI_Error_string(code, text, &length), MPI_SUCCESS);
    CHECK_EQ(length, strlen(text));
    return text;
}

static int class_of(int code)
{
    int class;
    CHECK_EQ(MPI_Error_class(code, &class), MPI_SUCCESS);
    return class;
}

static int last_used(void)
{
    int *code, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &code, &found);
    CHECK(found);
    return *code;
}

static void standard_classes_have_texts(int first, int last)
{
    for (int code = first; code <= last; code++) {
#ifndef MPI_ABI_VERSION
        if (code == 54) /* MPICH's numbers have this gap */
            continue;
#endif
        CHECK_EQ(class_of(code), code);
        CHECK(*text_of(code));
    }
}

static void removal_goes_from_the_inside_out(int class, int code)
{
    CHECK_ERROR(MPI_Remove_error_class(class), MPI_ERR_ARG, "still has 1 codes");
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG, "still has a string");
    CHECK_ERROR(MPI_Remove_error_code(class), MPI_ERR_ARG, "a class");
    CHECK_ERROR(MPI_Remove_error_class(code), MPI_ERR_ARG, "no class");
    CHECK_EQ(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_TEXT(text_of(code), "");
    CHECK_ERROR(MPI_Remove_error_string(code), MPI_ERR_ARG, "has no string");
    CHECK_EQ(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_EQ(MPI_Remove_error_class(class), MPI_SUCCESS);
    int untouched = -1;
    CHECK_ERROR(MPI_Error_class(code, &untouched), MPI_ERR_ARG, "no error code");
    CHECK_EQ(untouched, -1);
}

static void mistakes_are_named(int code)
{
    char text[MPI_MAX_ERROR_STRING + 1] = "";
    int other;
    memset(text, 'e', MPI_MAX_ERROR_STRING);
    CHECK_ERROR(MPI_Add_error_string(code, text), MPI_ERR_ARG, "512 characters");
    CHECK_EQ(MPI_Add_error_string(code, text + 1), MPI_SUCCESS);
    CHECK_TEXT(text_of(code), text + 1);
    CHECK_ERROR(MPI_Add_error_string(MPI_ERR_TAG, "mine"), MPI_ERR_ARG, "errorcode is");
    CHECK_ERROR(MPI_Add_error_code(code, &other), MPI_ERR_ARG, "no error class");
    CHECK_ERROR(MPI_Add_error_code(MPI_SUCCESS, &other), MPI_ERR_ARG, "no error class");
    CHECK_ERROR(MPI_Error_string(-1, text, &other), MPI_ERR_ARG, "errorcode is -1");
}

int main(void)
{
    int class, code, in_standard_class;
    standard_classes_have_texts(MPI_SUCCESS, MPI_ERR_ABI);
    standard_classes_have_texts(MPI_T_ERR_CANNOT_INIT, MPI_T_ERR_PVAR_NO_ATOMIC);
    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "first");
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Add_error_code(MPI_ERR_IO, &in_standard_class);
    CHECK(class > MPI_ERR_LASTCODE && code != class && in_standard_class != code);
    CHECK(class_of(class) == class && class_of(code) == class);
    CHECK_EQ(class_of(in_standard_class), MPI_ERR_IO);
    CHECK_TEXT(text_of(class), "");
    CHECK_TEXT(text_of(code), "first");
    CHECK_EQ(last_used(), class);
    mistakes_are_named(code);
    removal_goes_from_the_inside_out(class, code);
    CHECK_EQ(last_used(), MPI_ERR_LASTCODE);
    MPI_Finalize();
    CHECK_EQ(MPI_Remove_error_code(in_standard_class), MPI_SUCCESS);
}
