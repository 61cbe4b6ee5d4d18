/** {@code macfleet jobs}, which exports a job history from a CI system or from a stack's own records. */
@NullMarked
package macfleet.cli.jobs;

import org.jspecify.annotations.NullMarked;
