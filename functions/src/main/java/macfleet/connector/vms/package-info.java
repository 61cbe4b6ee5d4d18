/** Which image each VM slot holds, and which images each Mac pulls and tries. Pure. */
@NullMarked
package macfleet.connector.vms;

import org.jspecify.annotations.NullMarked;
