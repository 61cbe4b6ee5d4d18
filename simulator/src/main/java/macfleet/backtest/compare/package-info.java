/** Runs a comparison: macfleet beside the baselines, and the search for its best commitment. */
@NullMarked
package macfleet.backtest.compare;

import org.jspecify.annotations.NullMarked;
