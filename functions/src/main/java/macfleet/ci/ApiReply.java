package macfleet.ci;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import macfleet.Json;

/**
 * A JSON API's answer to one call.
 *
 * @param system the CI system's name, for messages
 * @param call the method and the path, for messages
 */
public record ApiReply(String system, String call, Http.Response response) {
    private static final Pattern NEXT = Pattern.compile("<([^>]*)>;\\s*rel=\"next\"");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,12}");
    private static final int LONGEST_MESSAGE = 300;

    public int status() {
        return response.status();
    }

    public boolean ok() {
        return status() / 100 == 2;
    }

    public boolean serverError() {
        return status() / 100 == 5;
    }

    /** The body of a success. Anything else is thrown as a {@link CiException}. */
    public JsonNode json() {
        if (!ok()) {
            throw failure();
        }
        try {
            return Json.MAPPER.readTree(response.body());
        } catch (JsonProcessingException e) {
            throw new CiException(
                    system + "'s answer to " + call + " is not JSON. Check the URL, and any proxy in between.", null);
        }
    }

    /**
     * The JSON array in the body's {@code field}, or the body itself if {@code field} is empty. A missing array is an
     * error, and not an empty list.
     */
    public List<JsonNode> items(String field) {
        JsonNode array = field.isEmpty() ? json() : json().path(field);
        if (!array.isArray()) {
            throw new CiException(
                    system + "'s answer to " + call + " holds no list. Check the URL, and any proxy in between.", null);
        }
        List<JsonNode> items = new ArrayList<>(array.size());
        array.forEach(items::add);
        return items;
    }

    /** The exception for a failed call, with advice that depends only on the status. */
    public CiException failure() {
        return switch (status()) {
            case 401 -> CiException.ofCredentials(describe() + " Check the credentials.");
            case 403 -> failure("Check the credentials' permissions.");
            default -> failure("If this goes on, check the pool's settings and " + system + "'s status page.");
        };
    }

    public CiException failure(String advice) {
        return new CiException(describe() + " " + advice, null);
    }

    public String describe() {
        String message = message();
        return system + " answered " + status() + " to " + call + (message.isEmpty() ? "." : ": \"" + message + "\".");
    }

    /** The error's own text. The rest of a body is never quoted, as it could hold a secret. */
    public String message() {
        try {
            String message = Json.MAPPER
                    .readTree(response.body())
                    .path("message")
                    .asText("")
                    .replaceAll("\\p{Cntrl}+", " ");
            return message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
        } catch (JsonProcessingException e) {
            return "";
        }
    }

    public OptionalLong number(String header) {
        String value = response.headers().getOrDefault(header, "");
        return NUMBER.matcher(value).matches() ? OptionalLong.of(Long.parseLong(value)) : OptionalLong.empty();
    }

    /**
     * The header {@code PREFIX-reset}, if {@code PREFIX-remaining} is at most {@code share} of {@code PREFIX-limit}.
     * For GitHub the prefix is {@code x-ratelimit}.
     */
    public Optional<Long> nearLimit(String prefix, double share) {
        return number(prefix + "-remaining").orElse(Long.MAX_VALUE)
                        <= share * number(prefix + "-limit").orElse(0)
                ? number(prefix + "-reset").stream().boxed().findFirst()
                : Optional.empty();
    }

    /** The query of the next page. The link's host and path are dropped, so that it cannot send a token elsewhere. */
    public Optional<String> nextQuery() {
        Matcher link = NEXT.matcher(response.headers().getOrDefault("link", ""));
        return link.find()
                ? Optional.of(link.group(1)
                        .substring(link.group(1).indexOf('?') + 1)
                        .replace("[", "%5B")
                        .replace("]", "%5D"))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return status() + " to " + call;
    }
}
