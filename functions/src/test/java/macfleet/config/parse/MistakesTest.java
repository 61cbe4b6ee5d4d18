package macfleet.config.parse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import macfleet.BadInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gives one message, at its own line. */
class MistakesTest {
    private static List<String> mistakes(String yaml) {
        BadInput thrown = catchThrowableOfType(BadInput.class, () -> PoolsFile.parse(yaml, "pools.yaml", "us-east-1"));
        assertThat(thrown).as("a refusal").isNotNull();
        return thrown.getMessage().lines().toList();
    }

    /** The setting stands on line 4, in a pool whose defaults are valid. */
    private static void assertRefused(String defaults, String setting, String message) {
        assertThat(mistakes("defaults: {max: 5, drain: stop, " + defaults + "}\npools:\n  ci:\n    " + setting))
                .singleElement()
                .asString()
                .startsWith("pools.yaml:4: ")
                .contains(message)
                .contains("; ");
    }

    private static String repeat(int times, String format) {
        return IntStream.range(0, times).mapToObj(format::formatted).collect(joining(", "));
    }

    @Test
    void listsEveryMistakeInTheOrderOfTheFile() {
        assertThat(mistakes("""
                pools:
                  ios:
                    kind: mac
                    instanceTypes:
                      - mac2.metal
                      - mac2-m2
                    min: 9
                    max: 4
                    subnet: [subnet-0a1]
                    drain: none
                  linux:
                    kind: fleet
                    instanceTypes: [mac2.metal]
                    drain: none
                  ios: {}
                """))
                .containsExactly(
                        "pools.yaml:6: 'mac2-m2' is not a known Mac type; did you mean mac2-m2.metal?",
                        "pools.yaml:7: min 9 is above the pool's max 4; lower min or raise max",
                        "pools.yaml:9: unknown key 'subnet'; did you mean subnets?",
                        "pools.yaml:11: linux has no max; add the most machines that it may hold, as in 'max: 5'",
                        "pools.yaml:13: mac2.metal is a Mac type, which EC2 Fleet cannot launch; move it to a pool with 'kind: mac'",
                        "pools.yaml:15: duplicate 'ios' in pools, first on line 2; remove or rename one");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            kind: macos                                              | did you mean mac?
            instanceTypes: []                                        | instanceTypes is empty
            instanceTypes: [c7i.large]                               | c7i.large is not a Mac type
            instanceTypes: [mac2-m3.metal]                           | did you mean mac2-m2.metal? (for a newer type
            instanceTypes: mac2.metal, mac2-m2.metal                 | write a list
            instanceTypes: [mac2.metal, mac2.metal]                  | lists mac2.metal twice
            instanceTypes: [mac2.metal, mac1.metal]                  | mac1.metal is x86_64_mac but mac2.metal is arm64_mac
            instanceTypes: [{type: mac2.metal, weight: 2}]           | weight applies only to fleet pools
            purchase: [spot]                                         | purchase applies only to fleet pools
            reuse: true                                              | reuse applies only to fleet pools
            idleDelay: 5m                                            | idleDelay applies only to fleet pools
            reservations: {ids: [cr-1]}                              | reservations applies only to fleet pools
            hostResourceGroup: macs                                  | use the group's ARN
            licenseConfigurations: [lic-1]                           | use an ARN
            securityGroups: [default]                                | use an id such as sg-
            securityGroups: [sg-1, sg-2, sg-3, sg-4, sg-5, sg-6]     | keep to 5
            subnets: [vpc-0a1]                                       | use an id such as subnet-
            launchTemplate: {name: runner, id: lt-1}                 | has both name and id
            launchTemplate: {version: 3}                             | has neither name nor id
            launchTemplate: {name: lt-runner}                        | its id if the name starts with lt-
            launchTemplate: {name: runner, version: latest}          | $Default or $Latest
            launchTemplate: !Ref Runner                              | starts with !
            max: 2001                                                | from 0 to 2000
            max: 2.5                                                 | use a whole number
            max: 1.000                                               | use a whole number
            max: [3]                                                 | must be a single value
            monthlyBudget:                                           | monthlyBudget has no value
            monthlyBudget: 12,000                                    | write a plain number
            savingsPlan: {hosts: 2, discount: 0.4, kind: ec2}        | write instance for an EC2 Instance Savings Plan
            savingsPlan: {hosts: 2}                                  | savingsPlan has no discount
            savingsPlan: {hosts: 2, discount: 44}                    | as in 0.44 or 44%
            savingsPlan: {hosts: 2, discount: 0.4, until: 03/04/29}  | write the year first
            {savingsPlan: {hosts: 2, discount: 0.5}, monthlyBudget: 400} | alone costs $483.60
            observe: maybe                                           | use one of true, false
            monthlyBudget: 1e999                                     | too large
            waitCostPerHour: 0                                       | above 0
            prices: {mac2.meatl: 1}                                  | did you mean mac2.metal?
            prices: {c7i.large: 1}                                   | not a Mac type
            tags: {'AWS:team': a}                                    | reserved prefix
            tags: {'macfleet:pool': a}                               | reserved prefix
            tags: {team: a, team: b}                                 | duplicate 'team' in tags
            tags: {team: “mobile”}                                   | curly quotes
            tags: [team]                                             | tags must be a map
            drain: no                                                | 'drain: none'
            drain: {command: true}                                   | command cannot be 'true'
            drain: ! pgrep Runner.Worker                             | starts with !
            drain: {timeout: 1h}                                     | drain has no command
            drain: {command: stop, timeout: 49h}                     | use 1m to 2d
            drain: {command: stop, timeout: 59s}                     | use 1m to 2d
            drain: {command: stop, timeout: 3600}                    | is not a duration
            {drain: none, healthCheck: pgrep agent}                  | healthCheck needs a drain command
            {instanceTypes: mac2-m1ultra.metal, monthlyBudget: 900}  | needs the price of mac2-m1ultra.metal
            {instanceTypes: mac2-m1ultra.metal, demand: {queue: {queued: {namespace: a, metric: b}}}} | has no built-in price
            """)
    void inAMacPool(String setting, String message) {
        assertRefused("kind: mac, instanceTypes: [mac2.metal]", setting, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            instanceTypes: [c7i]                                | family and size
            instanceTypes: [{type: c7i.large, weight: 1.5}]     | use a whole number
            instanceTypes: [{weight: 2}]                        | has no type
            hostResourceGroup: macs                             | applies only to mac pools
            licenseConfigurations: []                           | applies only to mac pools
            monthlyBudget: 900                                  | needs the price of c7i.large in us-east-1
            reuse: true                                         | reuse needs a connector
            purchase: []                                        | purchase is empty
            purchase: [spot, spot]                              | lists spot twice
            purchase: [spot, reservations]                      | reservations is not first
            purchase: [ondemand]                                | did you mean on-demand?
            reservations: {}                                    | has neither ids nor group
            reservations: {ids: []}                             | ids is empty
            reservations: {ids: [cr-1], group: g}               | has both ids and group
            {purchase: [spot], reservations: {ids: [cr-1]}}     | purchase does not use them
            """)
    void inAFleetPool(String setting, String message) {
        assertRefused("kind: fleet, instanceTypes: [c7i.large]", setting, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            queue: {jobsPerMachine: 2}                                              | queue has no queued
            queue: {queued: {namespace: CI}}                                        | queued has no metric
            queue: {queued: QueuedJobs}                                             | queued must be a map
            queue: {queued: {namespace: a, metric: b}, statistic: max}              | did you mean Maximum?
            alarms: [{name: up, add: 1}]                                            | none removes them
            alarms: [{name: up, add: 1, remove: 1}]                                 | has both add and remove
            alarms: [{name: up}]                                                    | has neither add nor remove
            alarms: [{name: down, remove: -1}]                                      | from 1 to
            alarms: [{name: down, remove: 1, every: 30s}]                           | use 1m to 7d
            alarms: [{name: a, add: 1}, {name: a, remove: 1}]                       | lists a twice
            alarms: [{name: 'arn:aws:cloudwatch:us-east-1:1:alarm:a', remove: 1}]   | not its ARN
            schedules: [{days: mon, from: 8:00, to: 9:00, min: 1}]                  | has no timeZone
            schedules: [{days: mon, from: 8:00, to: 9:00, min: 6, timeZone: UTC}]   | min 6 is above the pool's max 5
            schedules: [{days: mon, from: 8am, to: 9:00, min: 1, timeZone: UTC}]    | 24-hour clock
            schedules: [{days: 1-5, from: 8:00, to: 9:00, min: 1, timeZone: UTC}]   | is not a day
            schedules: [{days: [], from: 8:00, to: 9:00, min: 1, timeZone: UTC}]    | days is empty
            schedules: [{days: mon, from: 8:00, to: 9:00, min: 1, timeZone: PST}]   | use a name such as
            schedules: [{days: mon, from: 8:00, to: 9:00, min: 1, timeZone: America/New York}] | did you mean America/New_York?
            """)
    void inDemand(String source, String message) {
        assertRefused("kind: mac, instanceTypes: [mac2.metal]", "demand: {" + source + "}", message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                                    | 1: the file has no pools
            pools: [ios]                                                          | 1: pools must be a map
            pools: {ios: mac}                                                     | 1: ios must be a map
            pools: {}~defaults: {mxa: 1}                                          | 2: unknown key 'mxa'; did you mean max?
            pools:~  a: {kind: mac, instanceTypes: mac2.metal, max: 1}            | 2: a has no drain
            pools:~  a: {instanceTypes: c7i.large, max: 1, drain: none}           | 2: a has no kind
            pools:~  a.b: {kind: mac, instanceTypes: mac2.metal, max: 1, drain: none} | 2: a pool cannot be called 'a.b'
            pools:~  a: [1,~  b: 2                                                | 3: this is not valid YAML
            pools:~  a: *missing                                                  | 2: this is not valid YAML
            pools: {}~---~pools: {}                                               | 2: this is not valid YAML
            pools:~\u00A0\u00A0a: {}                                              | 2: there is an invisible character here, U+00A0 NO-BREAK SPACE
            pools:~  a: x\u0007x                                                  | 2: there is an invisible character here, U+0007
            """)
    void inTheFile(String yaml, String message) {
        assertThat(mistakes(yaml.replace('~', '\n'))).singleElement().asString().startsWith("pools.yaml:" + message);
    }

    @Test
    void aMistakeInTheDefaultsIsNamedOnceAtItsLine() {
        assertThat(mistakes("""
                defaults:
                  kind: mac
                  instanceTypes: [mac2.metal]
                  drain: {command: stop, timout: 1h}
                  prices: {mac2.meatl: 0.7}
                pools: {a: {max: 1}, b: {max: 2}}
                """))
                .containsExactly(
                        "pools.yaml:4: unknown key 'timout'; did you mean timeout?",
                        "pools.yaml:5: 'mac2.meatl' has a price but is not in instanceTypes; did you mean mac2.metal?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            image: resolve:ssm:/images/ci                | use an AMI's id
            volume: 200                                  | volume must be a map
            volume: {size: 200GB}                        | a whole number of GiB, with no unit
            volume: {size: 0}                            | from 1 to 65536
            volume: {iops: 100}                          | from 3000 to 80000
            volume: {throughput: 2001}                   | from 125 to 2000
            volume: {sise: 200}                          | did you mean size?
            volume: {size: 20, iops: 10001}              | need a volume of 21 GiB
            volume: {iops: 3000, throughput: 751}        | needs 3004 IOPS
            """)
    void inAnImageOrAVolume(String setting, String message) {
        assertRefused("kind: mac, instanceTypes: [mac2.metal]", setting, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            github: {labels: a}                                                      | neither organization nor repository
            github: {organization: o, repository: o/r, labels: a}                    | both organization and repository
            github: {organization: o/r, labels: a}                                   | as in github.com/NAME
            github: {repository: r, labels: a}                                       | write it as OWNER/NAME
            github: {organization: o}                                                | github has no labels
            github: {organization: o, labels: [a, A]}                                | lists a twice
            github: {organization: o, labels: 'a,b'}                                 | use no comma
            github: {repository: o/r, labels: a, runnerGroup: g}                     | a repository has no runner groups
            github: {organization: o, labels: a, url: 'http://github.example.com'}   | use the web site's address
            github: {organization: o, labels: a, jobTimeout: 6d}                     | jobTimeout cannot be 6d
            github: {organization: o, labels: a, label: b}                           | did you mean labels?
            buildkite: {cluster: c, queue: q}                                        | buildkite has no organization
            buildkite: {organization: o, queue: q}                                   | buildkite has no cluster
            buildkite: {organization: o, cluster: c, queue: q, tags: {a b: c}}       | a tag cannot be named "a b"
            buildkite: {organization: o, cluster: c, queue: q, tags: {queue: c}}     | tags cannot have queue
            buildkite: {organization: o, cluster: c, queue: q, tags: {os: "a,b"}}    | with no comma
            buildkite: {organization: o, cluster: c, queue: q, tags: {os: "*"}}      | not *
            buildkite: {organization: o, cluster: c, queue: q, tags: {os: "a "}}     | no space at either end
            buildkite: {organization: o, cluster: c, queue: q, tags: {os: [a, b]}}   | os must be a single value
            buildkite: {organization: o, cluster: c, queue: q, tags: [os=macos]}     | tags must be a map
            buildkite: {organization: o, cluster: c}                                 | buildkite has no queue
            {github: {organization: o, labels: a}, buildkite: {}}                    | a pool serves one CI system
            {github: {organization: o, labels: a}, drain: stop}                      | needs no drain
            {github: {organization: o, labels: a}, instanceTypes: [{type: c7i.large, weight: 2}]} | remove the weights
            """)
    void inAConnector(String setting, String message) {
        assertRefused("kind: fleet, instanceTypes: [c7i.large]", setting, message);
    }

    @Test
    void aGitHubPoolNeedsALabel() {
        String pool = "kind: mac, instanceTypes: [mac2.metal], max: 1, github: {organization: o, labels: []}";

        assertThat(mistakes("pools: {p: {" + pool + "}}"))
                .singleElement()
                .asString()
                .contains("from 1 to 96 labels");
    }

    @Test
    void aRepeatedKeyIsFoundBesideAMerge() {
        assertThat(mistakes("""
                pools:
                  a: &a {kind: mac, instanceTypes: [mac2.metal], drain: none, max: 1}
                  b:
                    <<: *a
                    max: 2
                    max: 20
                """)).singleElement().asString().startsWith("pools.yaml:6: duplicate 'max' in b");
    }

    @Test
    void theLimitsHoldExactly() {
        String defaults = "defaults: {kind: mac, instanceTypes: [mac2.metal], drain: none, max: 1}\n";
        Map<String, Function<Integer, String>> configs = Map.of(
                "101 pools", over -> defaults + "pools: {" + repeat(100 + over, "p%d: {}") + "}",
                "41 tags", over -> defaults + "pools: {p: {tags: {" + repeat(40 + over, "t%d: x") + "}}}",
                "101 alarms",
                        over -> defaults + "pools: {p: {demand: {alarms: [" + repeat(50, "{name: a%d, remove: 1}")
                                + "]}}, q: {demand: {alarms: [" + repeat(50 + over, "{name: b%d, remove: 1}") + "]}}}",
                "larger than 256 KB",
                        over -> (defaults + "pools: {p: {}}" + "\n".repeat(300_000)).substring(0, 256 * 1024 + over));

        configs.forEach((message, config) -> {
            assertThat(PoolsFile.parse(config.apply(0), "pools.yaml", "us-east-1"))
                    .isNotEmpty();
            assertThat(mistakes(config.apply(1))).singleElement().asString().contains(message);
        });
    }

    @Test
    void aSavingsPlanCannotBeCountedOnByEveryPool() {
        assertThat(
                        mistakes(
                                "defaults: {savingsPlan: {hosts: 4, discount: 0.4}}\npools: {ios: {kind: mac, instanceTypes: mac2.metal, max: 5, drain: stop}}"))
                .singleElement()
                .asString()
                .startsWith("pools.yaml:1: ")
                .contains("give each pool its share");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kind: mac, instanceTypes: [mac2.metal]               | false | add vms
            kind: fleet, instanceTypes: [c7i.large], reuse: true | false | remove reuse
            kind: fleet, instanceTypes: [c7i.large]              | true  | remove jobsUseInstanceRole
            """)
    void publicCodeIsRefusedWhereItCouldReachALaterJobOrTheMachinesRole(String pool, boolean role, String fix) {
        assertRefused(
                pool,
                "github: {organization: acme, labels: [ci], publicRepositories: true, jobsUseInstanceRole: " + role
                        + "}",
                fix);
    }
}
