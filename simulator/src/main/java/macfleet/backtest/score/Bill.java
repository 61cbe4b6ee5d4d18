package macfleet.backtest.score;

/**
 * What AWS charges for a run, in dollars.
 *
 * @param compute hosts or instances, with the Savings Plan
 * @param volumes root volumes, which no total includes
 */
public record Bill(double compute, int committedHosts, double volumes) {}
