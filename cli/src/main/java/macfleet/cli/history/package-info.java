/** What {@code explain} and {@code report} work out from a stack's history. The records' JSON is public. */
@NullMarked
package macfleet.cli.history;

import org.jspecify.annotations.NullMarked;
