/* Checking a call's arguments. Each function returns 0, or an error class after describing it. */
#pragma once

#include "cell/protocol/message.h"
#include "cell/protocol/share.h"

PC_INLINE int pc_moc_leave(struct pc_moc_rank *me, int error)
{
    if (pc_unlikely(error) && !me->returns_errors)
        pc_moc_die(me, error);
    pc_moc_exit(me);
    return error;
}

/* Fails unless it holds. A first % in the text is the value, and a second is the last rank. */
PC_INLINE int pc_moc_require(struct pc_moc_rank *me, bool holds, int error, const char *text,
                             int64_t value)
{
    if (pc_likely(holds))
        return MOC_SUCCESS;
    pc_moc_fail(me, error, text, value, me->world.size - 1, 0);
    return error;
}

PC_INLINE int pc_moc_check_pointer(struct pc_moc_rank *me, const void *pointer, const char *text)
{
    return pc_moc_require(me, pointer != NULL, MOC_ERR_ARG, text, 0);
}

PC_INLINE int pc_moc_check_comm(struct pc_moc_rank *me, MOC_Comm comm)
{
    return pc_moc_require(me, comm == MOC_COMM_WORLD, MOC_ERR_COMM,
                          "comm is %, and must be MOC_COMM_WORLD.", comm);
}

PC_INLINE int pc_moc_check_running(struct pc_moc_rank *me)
{
    return pc_moc_require(me, me->running, MOC_ERR_OTHER,
                          "ranks communicate only between MOC_Start_cells and MOC_Join_cells.", 0);
}

PC_INLINE int pc_moc_check_world(struct pc_moc_rank *me, MOC_Comm comm)
{
    int error = pc_moc_check_comm(me, comm);
    return error ? error : pc_moc_check_running(me);
}

PC_INLINE int pc_moc_check_type(struct pc_moc_rank *me, MOC_Datatype type)
{
    bool known = (type >= MOC_INT8_T && type <= MOC_UINT64_T) || type == MOC_DOUBLE ||
                 type == MOC_FLOAT || type == MOC_BYTE || type == MOC_CHAR;
    return pc_moc_require(me, known, MOC_ERR_TYPE, "the datatype is %, which is none of MOC's.",
                          type);
}

/* Fills in the message's buffer and size. */
PC_INLINE int pc_moc_check_data(struct pc_moc_rank *me, const void *buffer, int count,
                                MOC_Datatype type, struct pc_moc_message *message)
{
    message->buffer = (void *)buffer;
    message->size = count ? (int64_t)count * pc_moc_size_of(type) : 0;
    int error = pc_moc_check_type(me, type);
    if (error || (error = pc_moc_require(me, count >= 0, MOC_ERR_COUNT,
                                         "the count is %, and must not be negative.", count)))
        return error;
    return pc_moc_require(me, (uintptr_t)buffer > (uintptr_t)MOC_IN_PLACE || !count, MOC_ERR_BUFFER,
                          "the buffer is NULL or MOC_IN_PLACE, and must hold % items.", count);
}

PC_INLINE bool pc_moc_is_rank(const struct pc_moc_rank *me, int rank)
{
    return (unsigned)rank < (unsigned)me->world.size;
}

PC_INLINE int pc_moc_check_source(struct pc_moc_rank *me, int source, int tag, MOC_Comm comm)
{
    bool known = pc_moc_is_rank(me, source) || source == MOC_ANY_SOURCE || source == MOC_PROC_NULL;
    int error = pc_moc_check_world(me, comm);
    if (error || (error = pc_moc_require(me, known, MOC_ERR_RANK,
                                         "source is %, and the ranks are 0 to %.", source)))
        return error;
    return pc_moc_require(me, tag >= 0 || tag == MOC_ANY_TAG, MOC_ERR_TAG,
                          "the tag is %, and must be MOC_ANY_TAG or not negative.", tag);
}

PC_INLINE int pc_moc_check_receive(struct pc_moc_rank *me, void *buffer, int count,
                                   MOC_Datatype type, int source, int tag, MOC_Comm comm,
                                   struct pc_moc_message *message)
{
    message->peer = source;
    message->tag = tag;
    int error = pc_moc_check_data(me, buffer, count, type, message);
    return error ? error : pc_moc_check_source(me, source, tag, comm);
}

PC_INLINE int pc_moc_check_send(struct pc_moc_rank *me, const void *buffer, int count,
                                MOC_Datatype type, int dest, int tag, MOC_Comm comm,
                                struct pc_moc_message *message)
{
    message->peer = dest;
    message->tag = tag;
    int error = pc_moc_check_data(me, buffer, count, type, message);
    if (error || (error = pc_moc_check_world(me, comm)) ||
        (error = pc_moc_require(me, pc_moc_is_rank(me, dest) || dest == MOC_PROC_NULL, MOC_ERR_RANK,
                                "dest is %, and the ranks are 0 to %.", dest)))
        return error;
    return pc_moc_require(me, tag >= 0, MOC_ERR_TAG, "the tag is %, and must not be negative.",
                          tag);
}
