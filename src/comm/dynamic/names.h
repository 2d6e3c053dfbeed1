/* Service names, which all of one user's jobs on this host share.
 *
 * There is no server. The publisher's mpiexec keeps the pair of names at a key that is a hash of
 * the user and the service, so a name goes when that mpiexec does.
 */
#pragma once

int pc_publish_name(const char *service, const char *port);
int pc_lookup_name(const char *service, char *port);
int pc_unpublish_name(const char *service, const char *port);
