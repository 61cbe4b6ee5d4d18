package macfleet.behaviour;

import static java.time.Duration.ofMinutes;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import macfleet.sim.cloud.CapacityLimits;
import macfleet.sim.sdk.FaultInjector;
import macfleet.sim.stepfunctions.Execution;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.ec2.model.AllocateHostsRequest;
import software.amazon.awssdk.services.ec2.model.CreateFleetRequest;

class PurchaseTest extends StackTest {
    @ParameterizedTest
    @CsvSource({
        "ec2:AllocateHosts,CRASH_AFTER",
        "ec2:AllocateHosts,LOST_REPLY",
        "ec2:AllocateHosts,CRASH_BEFORE",
        "ec2:RunInstances,CRASH_AFTER",
        "ec2:RunInstances,LOST_REPLY",
        "dynamodb:PutItem,CRASH_AFTER",
        "dynamodb:PutItem,LOST_REPLY"
    })
    void aReplayedStepBuysNoSecondHost(String action, FaultInjector.Fault fault) {
        deploy(mac("min: 3, max: 10"));
        injectFault(action, fault, 9);
        hours(2);

        assertThat(allocated).hasSize(3);
        assertThat(launched).hasSize(3);
    }

    @Test
    void aFleetWhoseReplyWasLostIsFoundByItsTagsAndNotBoughtAgain() {
        deploy(fleet("min: 4, max: 20"));
        injectFault("ec2:CreateFleet", FaultInjector.Fault.LOST_REPLY, Integer.MAX_VALUE);
        hours(1);
        assertThat(launched).hasSize(4);

        execute("{'pool': 'linux', 'retire': true}");

        assertThat(machines()).isEmpty();
    }

    @Test
    void aChangedRequestGetsANewToken() {
        shortage(CapacityLimits.CapacityType.HOST, "mac2-m2.metal", null);
        deploy(mac("min: 1, max: 1"));
        minutes(1);

        List<AllocateHostsRequest> tries =
                requests(AllocateHostsRequest.class).stream().distinct().toList();
        assertThat(tries)
                .hasSize(4)
                .extracting(AllocateHostsRequest::clientToken)
                .doesNotHaveDuplicates();
    }

    @Test
    void overlappingExecutionsBuyOnce() {
        deploy(fleet("min: 5, max: 5"));
        for (int copy = 0; copy < 10; copy++) {
            stack.start("{}");
        }
        minutes(10);

        assertThat(launched).hasSize(5);
        assertThat(requests(CreateFleetRequest.class)).hasSize(1);
    }

    @Test
    void anExecutionWhoseLockHasExpiredBuysNothing() {
        deploy(fleet("min: 5, max: 20"));
        transport.faults = new FaultInjector() {
            @Override
            public Duration stepDelay() {
                boolean planned =
                        executions.size() == 1 && executions.get(0).path().contains("Lock and plan");
                return planned ? ofMinutes(8) : Duration.ZERO;
            }
        };
        hours(1);

        assertThat(executions).hasSizeGreaterThan(1);
        assertThat(executions.get(0).path()).contains("Launch fleet");
        assertThat(launched).hasSize(5);
    }

    @Test
    void listingsAreFollowedThroughShortAndEmptyPagesAndMayLag() {
        Random random = new Random(1);
        transport.faults = new FaultInjector() {
            @Override
            public int pageSize(int most) {
                return random.nextInt(3);
            }

            @Override
            public Duration lag() {
                return ofMinutes(random.nextInt(6));
            }
        };
        deploy(mac("min: 7, max: 20"));
        hours(3);

        assertThat(allocated).hasSize(7);
        assertThat(launched).hasSize(7);
    }

    @Test
    void aListingThatFailsPartWayIsNotActedOn() {
        deploy(mac("min: 3, max: 20"));
        hours(1);
        AtomicInteger calls = new AtomicInteger();
        transport.faults = new FaultInjector() {
            @Override
            public int pageSize(int most) {
                return 1;
            }

            @Override
            public Fault onCall(String action) {
                return action.equals("ec2:DescribeHosts") && calls.getAndIncrement() % 4 > 0
                        ? Fault.SERVER_ERROR
                        : Fault.NONE;
            }
        };
        hours(1);

        assertThat(allocated).hasSize(3);
        assertThat(stack.telemetry.gauges.get("")).containsKey("PoolErrors");
    }

    @Test
    @Tag("slow")
    void aPassOverManyPoolsStaysInsideTheLimitsOfStepFunctionsAndEc2() {
        deploy(mac("min: 10, max: 10")
                + IntStream.range(1, 50)
                        .mapToObj(pool -> "  pool-" + pool + ": {min: 10, max: 10}\n")
                        .collect(joining()));
        minutes(45);
        assertThat(ready()).hasSize(500);

        Execution pass = execute("{}");

        assertThat(pass.status()).isEqualTo(Execution.RunStatus.SUCCEEDED);
        assertThat(pass.largestPayload()).isLessThan(64 * 1024);
        assertThat(pass.historyEvents()).isLessThan(2_500);
    }

    @Test
    void anUnansweredPurchaseIsNotRepeatedOnceEc2MayHaveForgottenItsToken() {
        cloud.behaviour.clientTokenLifetime = Duration.ofMinutes(15);
        shortage(null, null, null);
        injectFault("ec2:CreateFleet", FaultInjector.Fault.LOST_REPLY, Integer.MAX_VALUE);
        deploy(fleet("min: 2, max: 2"));
        hours(1);

        assertThat(requests(CreateFleetRequest.class))
                .extracting(CreateFleetRequest::clientToken)
                .hasSizeGreaterThan(1)
                .doesNotHaveDuplicates();
    }
}
