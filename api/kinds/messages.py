"""Buffers, ranks, tags, statuses and arrays of requests."""

from __future__ import annotations

from dataclasses import replace

from kinds import Kind, define

# data NAME[COUNT TYPE] reaches the core as one struct pc_data.
DATA = Kind(
    "const void *",
    local="struct pc_data {local};",
    check='in_data(&(const struct data_names){{{quoted}, "{0}", "{1}"}}, {name}, {0}, {1}, '
    "&{local})",
    passes="&{local}",
    absorbs=True,
)
define("data", DATA)
define("out data", replace(DATA, ctype="void *"))
define("inout data", replace(DATA, ctype="void *"))

for name, check in (
    ("dest", "in_rank({quoted}, {name}, {subject}, false, &{local})"),
    ("source", "in_rank({quoted}, {name}, {subject}, true, &{local})"),
    ("tag", "in_tag({quoted}, {name}, false, &{local})"),
    ("wanted_tag", "in_tag({quoted}, {name}, true, &{local})"),
):
    define(name, Kind("int", local="int {local};", check=check, passes="{local}"))

# A rank that may be MPI_PROC_NULL or another special value.
define(
    "out rank",
    Kind(
        "int *",
        local="int {local} = 0;",
        check="in_pointer({quoted}, {name})",
        passes="&{local}",
        store="*{name} = abi_rank_out({local});",
    ),
)

# The core gets NULL for MPI_STATUS_IGNORE.
define(
    "out status",
    Kind(
        "MPI_Status *",
        local="struct pc_status {local}; {local}.filled = false;",
        check="in_status_to_fill({quoted}, {name})",
        passes="{name} == MPI_STATUS_IGNORE ? NULL : &{local}",
        after="out_status({name}, &{local});",
    ),
)
STATUS = Kind(
    "const MPI_Status *",
    local="struct pc_status {local};",
    check="in_status({quoted}, {name}, &{local})",
    passes="&{local}",
)
define("status", STATUS)
define("inout status", replace(STATUS, ctype="MPI_Status *", store="out_status({name}, &{local});"))
FIELD = Kind("const MPI_Status *", check="in_real_status({quoted}, {name})", passes="&{name}->{0}")
define("status_field", FIELD)
define("inout status_field", replace(FIELD, ctype="MPI_Status *"))
define(
    "out statuses",
    Kind(
        "MPI_Status[]",
        local="struct statuses {local}; {local}.items = NULL;",
        check="in_statuses({quoted}, {name}, {0}, &{local})",
        passes="{local}.items",
        after="out_statuses({name}, {0}, &{local});",
        cleanup="free_if_large({local}.items, {local}.few);",
        order=1,
    ),
)

# The core ends the user's reference to a finished request, and then sets its place to NULL.
REQUESTS = Kind(
    "const MPI_Request[]",
    local="struct requests {local}; {local}.items = NULL;",
    check="in_requests({quoted}, {name}, {0}, false, &{local})",
    passes="{local}.items",
    cleanup="free_if_large({local}.items, {local}.few);",
    order=1,
)
define("requests", REQUESTS)
define(
    "inout requests",
    replace(
        REQUESTS,
        ctype="MPI_Request[]",
        check=REQUESTS.check.replace("false", "true"),
        after="out_requests({name}, {0}, &{local});",
    ),
)
define(
    "inout finishing",
    Kind(
        "MPI_Request *",
        local="struct pc_request *{local};",
        check="({name} ? in_request({quoted}, *{name}, &{local}) : in_pointer({quoted}, {name}))",
        passes="&{local}",
        after="if (!{local}) *{name} = MPI_REQUEST_NULL;",
    ),
)
define(
    "inout matched",
    Kind(
        "MPI_Message *",
        local="struct pc_message *{local} = NULL;",
        check="({name} ? IN_OBJECT({quoted}, PC_KIND_MESSAGE, *{name}, {local}) "
        ": in_pointer({quoted}, {name}))",
        passes="{local}",
        after="*{name} = MPI_MESSAGE_NULL; {local} = NULL;",
        cleanup="if ({local}) pc_message_blame({local});",
        order=-1,
    ),
)

# Space for buffered sends, or MPI_BUFFER_AUTOMATIC, which the core sees as PC_AUTOMATIC.
define("inout space", Kind("void *", passes="in_space({name})"))
define(
    "out space",
    Kind(
        "void *",
        local="void *{local} = NULL;",
        check="in_pointer({quoted}, {name})",
        passes="&{local}",
        store="out_space({name}, {local});",
    ),
)

define(
    "generalized",
    Kind(
        "MPI_Grequest_query_function *",
        local="struct pc_grequest_callbacks {local};",
        check="in_grequest_callbacks({name}, {0}, {1}, {2}, &{local})",
        passes="&{local}",
        order=2,
        absorbs=True,
    ),
)
