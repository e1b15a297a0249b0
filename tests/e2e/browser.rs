//! Headless Chromium, driven through a pipe. `CHROMIUM` names another program than the one on the path.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --remote-debugging-pipe";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Uncaught exceptions, dialogs, and requests for anything but the page.
    pub surprises: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let profile = TempDir::new().unwrap();
        // Chromium will not start as root with its sandbox.
        let sandbox = if profile.path().metadata().unwrap().uid() == 0 { "--no-sandbox" } else { "" };
        let script = format!(
            "exec timeout 120 \"${{CHROMIUM:-chromium}}\" {FLAGS} {sandbox} --user-data-dir=\"$0\" 3<&0 4>&1 >/dev/null 2>&1"
        );
        let mut shell = Command::new("sh");
        let mut process = shell
            .args(["-c", &script])
            .arg(profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: None, calls: 0, surprises: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let session =
            browser.call("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }));
        browser.session = Some(session["sessionId"].clone());
        for domain in ["Runtime", "Network", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        browser.evaluate("new Promise((done) => document.readyState === 'complete' ? done() : addEventListener('load', () => done()))");
        browser
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": parameters });
        self.session.iter().for_each(|session| call["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{call}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let message: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium has ended")).unwrap();
            if message["id"] == self.calls {
                assert!(
                    message["error"].is_null() && message["result"]["exceptionDetails"].is_null(),
                    "{message}"
                );
                return message["result"].clone();
            }
            let is_surprise = match message["method"].as_str() {
                Some("Network.requestWillBeSent") => message["params"]["type"] != "Document",
                other => matches!(other, Some("Runtime.exceptionThrown" | "Page.javascriptDialogOpening")),
            };
            self.surprises.extend(is_surprise.then_some(message));
        }
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let parameters = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        self.call("Runtime.evaluate", parameters)["result"]["value"].take()
    }

    /// Of all the elements that match.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script =
            format!("[...document.querySelectorAll({})].map((node) => node.textContent)", json!(selector));
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "ArrowDown" => (40, ""),
            _ => panic!("no code for {key}"),
        };
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text }),
            );
        }
    }

    /// Presses Tab until a control with this in its text has the focus.
    pub fn tab_to(&mut self, text: &str) {
        let is_there = format!(
            "document.activeElement.matches('button, select') && document.activeElement.textContent.includes({})",
            json!(text)
        );
        let found = (0..200).any(|_| {
            self.press("Tab");
            self.evaluate(&is_there) == true
        });
        assert!(found, "the keyboard does not reach {text}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends when its pipe does, which this closes.
        let _ = self.process.wait();
    }
}
