/* Alone in its file, so that a fuzz target can link a version that returns. */
#include "transport/packet.h"

#include "base/error.h"
#include "job/spread.h"

void pc_packet_refuse(const struct pc_packet *packet, const char *what)
{
    pc_die("rank %d on host %s sent a malformed packet: %s.", packet->process,
           pc_process_host_name(packet->process), what);
}
