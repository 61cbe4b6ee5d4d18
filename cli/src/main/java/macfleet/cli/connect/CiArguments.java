package macfleet.cli.connect;

import java.util.List;
import java.util.Locale;
import macfleet.BadInput;

/** Checks the arguments that name something in a CI system, and returns them in lower case. No message repeats one, in case it is a secret. */
public final class CiArguments {
    /** An organization's or a user's name, as a pool's section takes it, unless it starts as a token does. */
    private static final String NAME = "(?!gh[pousr]_|github_pat_|bk[a-z]{2,3}_)[A-Za-z0-9][A-Za-z0-9_.-]{0,99}";

    /** Plain HTTP is for a stand-in on this machine only. */
    private static final String URL = "(https://[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)*|http://127\\.0\\.0\\.1)(:\\d{1,5})?";

    private CiArguments() {}

    /** For what the parser did not match, which its own message would repeat. */
    public static void rejectUnknown(List<String> unknown) {
        if (!unknown.isEmpty()) {
            throw new BadInput(
                    "An argument is not known; see --help. A secret is read from a file or from standard input, never from an argument.");
        }
    }

    /** With no slash at the end. */
    public static String gitHubSite(String url) {
        return checked(
                "--url", url.replaceFirst("/$", ""), URL, "the web site's address, such as https://github.example.com");
    }

    public static String gitHubOrganization(String option, String value) {
        return checked(option, value, NAME, "the organization's name, as in github.com/NAME");
    }

    public static String gitHubRepository(String option, String value) {
        return checked(option, value, NAME + "/[A-Za-z0-9_.-]{1,100}", "OWNER/NAME");
    }

    public static String buildkiteOrganization(String option, String value) {
        return checked(option, value, NAME, "the organization's slug, as in buildkite.com/SLUG");
    }

    private static String checked(String option, String value, String form, String suggestion) {
        if (!value.matches(form)) {
            throw new BadInput(option + " takes " + suggestion + ".");
        }
        return value.toLowerCase(Locale.ROOT);
    }
}
