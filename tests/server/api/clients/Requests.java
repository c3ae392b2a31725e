import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;

/** Posts each file to a URL in every way that the default client can, and prints the replies. */
public class Requests {
    public static void main(String[] arguments) throws Exception {
        var client = HttpClient.newHttpClient();
        for (int i = 1; i < arguments.length; i++) {
            byte[] body = Files.readAllBytes(Path.of(arguments[i]));
            var whole = BodyPublishers.ofByteArray(body);
            var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body));
            for (var publisher : java.util.List.of(whole, chunked)) {
                for (boolean expectContinue : new boolean[] {false, true}) {
                    var request = HttpRequest.newBuilder(URI.create(arguments[0]))
                        .expectContinue(expectContinue)
                        .POST(publisher);
                    System.out.println(client.send(request.build(), BodyHandlers.ofString()).body());
                }
            }
        }
    }
}
