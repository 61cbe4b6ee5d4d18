/** What is recorded of the past, for {@code explain} and {@code report}. No plan depends on it. */
@NullMarked
package macfleet.history;

import org.jspecify.annotations.NullMarked;
