package io.alluvium.internal.it.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Ports;
import io.alluvium.internal.it.harness.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.CommandInfo;
import org.openqa.selenium.remote.HttpCommandExecutor;
import org.openqa.selenium.remote.RemoteExecuteMethod;
import org.openqa.selenium.remote.RemoteWebDriver;
import org.openqa.selenium.remote.http.HttpClient;
import org.openqa.selenium.remote.http.HttpMethod;

/** The machine's own Chromium, headless, which can reach nothing but loopback. Nothing is downloaded for it. */
final class Browser implements AutoCloseable {
    private static final List<String> FLAGS = List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-dev-shm-usage",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    /** Runs before each page's own script, and notes what goes wrong there. */
    private static final String WATCHER = """
            window.faults = [];
            addEventListener("error", (event) => faults.push(event.message));
            addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
            addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
            """;

    private final Child server;
    private final RemoteWebDriver driver;

    Browser() throws IOException {
        String chromium = Programs.find("chromium").toString();
        int port = Ports.free();
        server = Child.program(Map.of(), Programs.find("chromedriver"), "--port=" + port);
        server.untilPrinted("started successfully");
        List<String> flags = new ArrayList<>(FLAGS);
        if (new UnixSystem().getUid() == 0) {
            // Chromium's sandbox refuses to run as root.
            flags.add("--no-sandbox");
        }
        URL address = URI.create("http://127.0.0.1:" + port).toURL();
        driver = new RemoteWebDriver(
                new HttpCommandExecutor(
                        HttpClient.Factory.createDefault().createClient(address),
                        Map.of("devtools", new CommandInfo("/session/:sessionId/goog/cdp/execute", HttpMethod.POST)),
                        address),
                new ImmutableCapabilities("goog:chromeOptions", Map.of("binary", chromium, "args", flags)));
        devtools("Page.addScriptToEvaluateOnNewDocument", Map.of("source", WATCHER));
    }

    void open(URI address) {
        driver.get("about:blank");
        driver.get(address.toString());
    }

    /** As when an address is typed into the open tab. */
    void go(String address) {
        driver.get(address);
    }

    void back() {
        driver.navigate().back();
    }

    /** Touches the screen at a point of the window. */
    void tap(Object x, Object y) {
        devtools("Emulation.setTouchEmulationEnabled", Map.of("enabled", true));
        devtools(
                "Input.dispatchTouchEvent",
                Map.of("type", "touchStart", "touchPoints", List.of(Map.of("x", x, "y", y))));
        devtools("Input.dispatchTouchEvent", Map.of("type", "touchEnd", "touchPoints", List.of()));
    }

    /** Whether the whole of an element is in the window. */
    boolean isInView(String selector) {
        return (Boolean) evaluate(
                "((box) => box.height > 0 && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight"
                        + " && box.right <= innerWidth)(document.querySelector(arguments[0]).getBoundingClientRect())",
                selector);
    }

    void reload() {
        driver.navigate().refresh();
    }

    /** @param scheme "light" or "dark" */
    void emulate(int width, String scheme) {
        devtools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        devtools(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** In one step, as a live page may replace an element between two. */
    String text(String selector) {
        return (String) evaluate(
                "[...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"
                        + ".map((each) => each.innerText.replaceAll('\\u00a0', ' ')).join('\\n')",
                selector);
    }

    Object evaluate(String expression, Object... arguments) {
        return driver.executeScript("return " + expression, arguments);
    }

    /** Types into whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    void untilShown(String selector, String text) {
        await().atMost(Running.PATIENCE)
                .pollInSameThread()
                .failFast(this::assertNoFault)
                .untilAsserted(() -> assertThat(text(selector)).contains(text));
    }

    void assertNoFault() {
        assertThat((List<?>) evaluate("faults")).isEmpty();
    }

    @Override
    public void close() {
        try (server) {
            driver.quit();
        }
    }

    private void devtools(String command, Map<String, Object> parameters) {
        new RemoteExecuteMethod(driver).execute("devtools", Map.of("cmd", command, "params", parameters));
    }
}
