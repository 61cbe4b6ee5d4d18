package macfleet.ci.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static macfleet.ci.ScriptedHttp.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import macfleet.Json;
import macfleet.ci.CiException;
import macfleet.ci.RunnerArchive;
import macfleet.ci.RunnerCredential;
import macfleet.ci.RunnerId;
import macfleet.ci.RunnerPresence;
import macfleet.ci.RunnerRemoval;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitHubTest extends GitHubFixture {
    private static final RunnerId RUNNER = new RunnerId("mac-1", "23");
    private static final String JIT = "POST " + RUNNERS + "/generate-jitconfig";
    private static final String HOOK = "https://example.com/hook";

    @ParameterizedTest
    @CsvSource({
        "https://github.com,https://api.github.com",
        "https://acme.ghe.com,https://api.acme.ghe.com",
        "https://git.example.com:8443,https://git.example.com:8443/api/v3"
    })
    void findsTheApi(String url, String base) {
        assertThat(GitHubApi.base(url)).isEqualTo(base);
    }

    @Test
    void signsTheJwtWithEitherFormOfKey() throws GeneralSecurityException {
        byte[] pkcs8 = KEYS.getPrivate().getEncoded();
        String jwt = AppJwt.create(
                new GitHubApp("7", pem("RSA PRIVATE KEY", Arrays.copyOfRange(pkcs8, 26, pkcs8.length))), now);
        assertThat(jwt).isEqualTo(AppJwt.create(APP, now));

        List<String> parts = List.of(jwt.split("\\.", -1));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initVerify(KEYS.getPublic());
        signature.update((parts.get(0) + "." + parts.get(1)).getBytes(UTF_8));
        assertThat(signature.verify(Base64.getUrlDecoder().decode(parts.get(2))))
                .isTrue();
        assertThat(new String(Base64.getUrlDecoder().decode(parts.get(1)), UTF_8))
                .isEqualTo(
                        "{\"iat\":%d,\"exp\":%d,\"iss\":\"7\"}", now.getEpochSecond() - 60, now.getEpochSecond() + 540);
        assertThatThrownBy(() -> AppJwt.create(new GitHubApp("7", "secret!"), now))
                .isInstanceOf(CiException.class)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void aFurtherRunnerCostsOneCall() {
        assertThat(github.createRunner(POOL, "mac-1"))
                .isEqualTo(new RunnerCredential(RUNNER, "github", "secret-jit", Map.of()));
        assertThat(github.runnerArchive(POOL, "osx-arm64"))
                .isEqualTo(new RunnerArchive("https://example.com/r.tar.gz", SHA256));
        assertThat(Json.read(http.sent(JIT).get(0).body(), JsonNode.class))
                .isEqualTo(Json.read(
                        "{\"name\":\"mac-1\",\"runner_group_id\":1,\"labels\":[\"self-hosted\",\"macos\",\"arm64\",\"ios\"]}",
                        JsonNode.class));
        http.requests.clear();

        github.runnerArchive(POOL, "osx-arm64");
        github.createRunner(POOL, "mac-2");
        assertThat(http.requests)
                .singleElement()
                .satisfies(
                        request -> assertThat(request.headers()).containsEntry("Authorization", "Bearer secret-token"));
    }

    @Test
    void renewsTheTokenWhenItIsOldOrRefused() {
        http.on("GET " + RUNNERS + "/23", reply(401, "{}"), reply(200, "{'status':'online'}"), reply(404, "{}"));
        assertThat(github.presence(POOL, RUNNER)).isEqualTo(RunnerPresence.ONLINE);
        now = now.plusSeconds(55 * 60);
        assertThat(github.presence(POOL, RUNNER)).isEqualTo(RunnerPresence.GONE);
        assertThat(http.sent("POST /app/installations")).hasSize(3);
    }

    @Test
    void refusesAGroupOnceAPublicRepositoryCanReachIt() {
        http.on(GROUPS + "/2/repositories", "{'repositories':[{'private':true}]}");
        github.createRunner(pool(null, "macs", false), "mac-1");

        http.on(
                GROUPS + "/2/repositories",
                reply(
                        200,
                        "{'repositories':[{'private':true}]}",
                        Map.of("link", "<https://elsewhere.example.com/x?page=2>; rel=\"next\"")),
                reply(200, "{'repositories':[{'private':false}]}"));
        now = now.plusSeconds(300);
        assertThatThrownBy(() -> github.createRunner(pool(null, "macs", false), "mac-2"))
                .hasMessageContaining("publicRepositories: true");
        assertThat(http.sent(JIT)).hasSize(1);
        assertThat(http.requests).allMatch(request -> request.uri().getHost().equals("api.github.com"));

        github.createRunner(pool(null, "macs", true), "mac-2");
        assertThat(http.sent(JIT).get(1).body()).contains("\"runner_group_id\":2");
    }

    @Test
    void refusesAnOpenGroupAMissingGroupAndAnUncheckedDownload() {
        assertThatThrownBy(() -> github.runnerArchive(POOL, "linux-x64"))
                .hasMessageContaining("no runner with a checksum");
        assertThatThrownBy(() -> github.createRunner(pool(null, "nope", false), "m"))
                .hasMessageContaining("[Default, Macs]");
        http.on(
                GROUPS,
                "{'runner_groups':[{'id':1,'name':'Default','default':true,'visibility':'all','allows_public_repositories':true}]}");
        assertThatThrownBy(() -> connect().createRunner(POOL, "m")).hasMessageContaining("allows public repositories");
        assertThat(http.sent(JIT)).isEmpty();
    }

    @Test
    void aDownloadWithNoChecksumTakesItsReleasesDigestOrElseThePoolIsRefused() {
        String file = "actions-runner-osx-arm64-2.330.0.tar.gz";
        String release = "GET /repos/actions/runner/releases/tags/v2.330.0";
        http.on(
                "GET " + RUNNERS + "/downloads",
                "[{'os':'osx','architecture':'arm64','filename':'" + file + "','download_url':'u'}]");
        http.on(release, "{'assets':[{'name':'" + file + "','digest':null}]}");
        assertThatThrownBy(() -> github.checkPool(POOL))
                .hasMessageContaining("no runner with a checksum for osx-arm64");

        http.on(
                release,
                "{'assets':[{'name':'other','digest':'sha256:" + "b".repeat(64) + "'},{'name':'" + file
                        + "','digest':'sha256:" + SHA256 + "'}]}");
        assertThat(github.runnerArchive(POOL, "osx-arm64").sha256()).isEqualTo(SHA256);
    }

    @Test
    void theDefaultGroupIsTheOrganizationsOwn() {
        http.on(
                GROUPS,
                "{'runner_groups':[{'id':9,'default':true,'inherited':true,'allows_public_repositories':false},"
                        + "{'id':4,'default':true,'inherited':false,'allows_public_repositories':false}]}");
        github.createRunner(POOL, "m");
        assertThat(http.sent(JIT).get(0).body()).contains("\"runner_group_id\":4");
    }

    @Test
    void servesAPublicRepositoryOnlyIfThePoolSaysSo() {
        http.on("GET /repos/org/app", "{'private':false}");
        http.on("GET /repos/org/app/installation", "{'id':3}");
        http.on(
                "GET /repos/org/app/actions/runners/downloads",
                "[{'os':'osx','architecture':'arm64','filename':'actions-runner-osx-arm64-2.330.0.tar.gz','temp_download_token':'t','sha256_checksum':'"
                        + SHA256 + "'}]");
        http.on(
                "POST /repos/org/app/actions/runners/generate-jitconfig",
                "{'runner':{'id':23},'encoded_jit_config':'j'}");

        assertThatThrownBy(() -> github.createRunner(pool("app", null, false), "m"))
                .hasMessageContaining("org/app is public");
        assertThat(github.createRunner(pool("app", null, true), "m").secret()).isEqualTo("j");
        assertThat(github.runnerArchive(pool("app", null, true), "osx-arm64").url())
                .isEqualTo(
                        "https://github.com/actions/runner/releases/download/v2.330.0/actions-runner-osx-arm64-2.330.0.tar.gz");
    }

    @Test
    void takesANameOnlyFromAnOfflineRunner() {
        http.on(JIT, reply(409, "{}"), reply(409, "{}"), reply(201, "{'runner':{'id':23},'encoded_jit_config':'j'}"));
        http.on(
                "GET " + RUNNERS + "?name=mac-1",
                reply(200, "{'runners':[{'id':9,'name':'mac-1','status':'online'}]}"),
                reply(200, "{'runners':[{'id':9,'name':'mac-1','status':'offline'}]}"));
        http.on("DELETE " + RUNNERS + "/9", reply(204, ""));

        assertThatThrownBy(() -> github.createRunner(POOL, "mac-1")).hasMessageContaining("409");
        assertThat(github.createRunner(POOL, "mac-1").runner()).isEqualTo(RUNNER);
        assertThat(http.sent("DELETE")).hasSize(1);
    }

    @Test
    void removesARunnerUnlessItIsBusy() {
        http.on(
                "DELETE " + RUNNERS + "/23",
                reply(204, ""),
                reply(404, "{}"),
                reply(422, "{}"),
                reply(500, "<p>secret</p>"));
        assertThat(github.removeRunner(POOL, RUNNER)).isEqualTo(RunnerRemoval.UNUSED);
        assertThat(github.removeRunner(POOL, RUNNER)).isEqualTo(RunnerRemoval.GONE);
        assertThat(github.removeRunner(POOL, RUNNER)).isEqualTo(RunnerRemoval.BUSY);
        assertThatThrownBy(() -> github.removeRunner(POOL, RUNNER))
                .hasMessageContaining("500")
                .hasMessageNotContaining("secret");
    }

    @Test
    void sendsNothingUntilARateLimitEnds() {
        String route = "GET " + RUNNERS + "/23";
        http.on(
                route,
                reply(
                        403,
                        "{}",
                        Map.of("x-ratelimit-remaining", "0", "x-ratelimit-reset", "" + (now.getEpochSecond() + 900))),
                reply(429, "", Map.of("retry-after", "30")),
                reply(403, "{'message':'secondary rate limit'}"));
        for (int seconds : List.of(900, 30, 60)) {
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(() -> github.presence(POOL, RUNNER))
                        .isInstanceOfSatisfying(
                                CiException.class, e -> assertThat(e.retryAt()).isEqualTo(now.plusSeconds(seconds)));
            }
            now = now.plusSeconds(seconds);
        }
        assertThat(http.sent(route)).hasSize(3);
    }

    @Test
    void followsARedirectOnlyWithinTheApi() {
        http.on("GET /a", reply(301, "", Map.of("location", "https://api.github.com/c")));
        http.on("GET /b", reply(301, "", Map.of("location", "https://api.github.com.example.com/c")));
        http.on("GET /c", "{}");
        GitHubApi api = new GitHubApi("https://github.com", http, () -> now);
        assertThat(api.call("t", "GET", "/a", null).status()).isEqualTo(200);
        assertThat(api.call("t", "GET", "/b", null).status()).isEqualTo(301);
    }

    @Test
    void namesEachProblemAndChangesNothing() {
        assertThat(github.problems(POOL, HOOK)).isEmpty();
        http.on(GROUPS + "/2/repositories", "{'repositories':[]}");
        assertThat(github.problems(pool(null, "macs", false), HOOK))
                .singleElement()
                .asString()
                .contains("has none");
        assertThat(github.problems(pool(null, null, true), HOOK))
                .singleElement()
                .asString()
                .contains("does not allow public");

        http.on("GET /orgs/org/installation", "{'id':3,'permissions':{},'events':[]}");
        http.on(
                DELIVERIES,
                "[{'guid':'a','event':'workflow_job','status_code':202},{'guid':'a','event':'workflow_job','status_code':500},{'guid':'b','event':'workflow_job','status_code':401}]");
        assertThat(String.join("\n", github.problems(POOL, HOOK + "2")))
                .contains(
                        "access to Actions",
                        "Self-hosted runners",
                        "Workflow job",
                        HOOK + "2",
                        "1 of the App's last 2",
                        "secret may differ")
                .hasLineCount(5);

        http.on("GET /orgs/org/installation", reply(404, "{'message':'Not Found'}"));
        assertThat(github.problems(POOL, HOOK)).singleElement().asString().contains("Install GitHub App 7 on org");
        assertThat(http.requests)
                .allMatch(request -> request.method().equals("GET")
                        || request.uri().getPath().endsWith("/access_tokens"));
    }
}
