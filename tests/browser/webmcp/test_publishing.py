"""The agent's tools, offered to an agent outside the page."""

import pytest
from support.widget import show, tag

READ_ONLY = "{annotations: {readOnlyHint: true}}"


def test_only_the_chosen_tools_are_published(run):
    by_default, by_name, by_test, stopped = run("""
        register("a"); register("b");
        const seen = [];
        for (const publish of [undefined, ["a", "missing"], tool => tool.name === "b"]) {
            await connect({publish});
            seen.push(await offered());
            adapter.stop();
        }
        return [...seen, await offered()];
    """)
    assert (by_default, by_name, by_test, stopped) == ([], ["a"], ["b"], [])


def test_a_python_tool_answers_an_outside_call(stage, run, api):
    show(stage, tag(endpoint=api.path))
    answers = run("""
        const {toolRegistry} = document.querySelector("patchbridge-agent");
        await connect({publish: ["stock"]}, toolRegistry);
        const ask = sku => callFromOutside("stock", {sku});
        return [await ask("K-9"), await ask("X"), await ask(9)];
    """)
    assert answers[:2] == ["4", "Error: There is no SKU X."]
    assert answers[2].startswith("Error: ")
    assert "string" in answers[2]


def test_a_write_runs_only_if_the_user_accepts_the_dialog(stage, run):
    run("register('ship', {title: 'Ship an order'}); await connect({publish: ['ship']})")
    asked = []
    stage.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    assert "declined" in run("return callFromOutside('ship', {order: 1})")
    stage.once("dialog", lambda dialog: dialog.accept())
    assert run("return callFromOutside('ship', {order: 2})") == "done"
    assert run("return ran") == [["ship", {"order": 2}]]
    assert "Ship an order" in asked[0]
    assert '"order": 1' in asked[0]


def test_the_hosts_own_question_is_asked_for_writes_and_only_true_approves(run):
    asked, ran = run(f"""
        register("read", {READ_ONLY});
        register("write");
        const asked = [], answers = ["yes", true];
        const confirm = async (tool, args) => (asked.push([tool.name, args.n]), answers.shift());
        await connect({{publish: () => true, confirm}});
        for (const [n, name] of ["read", "write", "write"].entries()) {{
            await callFromOutside(name, {{n}});
        }}
        return [asked, ran];
    """)
    assert asked == [["write", 1], ["write", 2]]
    assert ran == [["read", {"n": 0}], ["write", {"n": 2}]]


def test_a_call_does_not_run_if_the_adapter_stopped_while_the_user_was_asked(run):
    ran = run("""
        register("write");
        let answered;
        const over = new Promise(resolve => { answered = resolve; });
        const snapshot = registry.snapshot.bind(registry);
        registry.snapshot = () => ({...snapshot(), invoke: async () => ran.push("write")});
        const confirm = () => (adapter.stop(), setTimeout(answered), true);
        await connect({publish: ["write"], confirm});
        await Promise.allSettled([callFromOutside("write"), over]);
        return ran;
    """)
    assert ran == []


def test_the_message_of_a_failure_reaches_the_caller(run):
    answer = run(f"""
        register("find", {{...{READ_ONLY}, execute() {{ throw new Error("No such bin"); }}}});
        await connect({{publish: ["find"]}});
        return callFromOutside("find");
    """)
    assert answer == "Error: No such bin"


def test_what_is_published_follows_the_registry(run):
    added, replaced, removed = run(f"""
        await connect({{publish: () => true}});
        const first = register("a");
        const added = await offered();
        first.dispose();
        const second = register("a", {{...{READ_ONLY}, execute: () => "second"}});
        const replaced = await callFromOutside("a");
        second.dispose();
        return [added, replaced, await offered()];
    """)
    assert (added, replaced, removed) == (["a"], "second", [])
    assert run("return reported") == []


def test_no_tool_echoes_in_either_direction(run):
    in_registry, on_page, reported = run("""
        register("ours");
        await offer("theirs");
        await connect({publish: () => true});
        register("ours_too");
        await offer("theirs_too");
        await adapter.refresh();
        await registry.refresh();
        return [registered(), await offered(), reported];
    """)
    assert in_registry == [
        "ours FRONTEND_LOCAL",
        "ours_too FRONTEND_LOCAL",
        "theirs WEBMCP",
        "theirs_too WEBMCP",
    ]
    assert sorted(on_page) == ["ours", "ours_too", "theirs", "theirs_too"]
    assert reported == []


def test_a_second_agent_does_not_import_what_the_first_publishes(run):
    second = run("""
        register("ours");
        await offer("theirs");
        await connect({publish: () => true});
        const second = new PatchBridgeAgent.DefaultToolRegistry();
        await connect({}, second);
        return registered(second);
    """)
    assert second == ["theirs WEBMCP"]


def test_a_start_that_is_cancelled_publishes_nothing(run):
    outcome = run("""
        register("ours");
        const stopper = new AbortController();
        registry.addProvider({id: "slow", load: async () => (stopper.abort(), [])});
        const started = connect({publish: () => true}, registry, stopper.signal);
        return [await started.catch(error => error.name), await offered(), reported];
    """)
    assert outcome == ["AbortError", [], []]


@pytest.mark.parametrize("stage", ["native"], indirect=True)
def test_the_outside_callers_signal_reaches_the_tool(run):
    heard = run(f"""
        const stopper = new AbortController();
        const {{promise, resolve}} = Promise.withResolvers();
        const execute = (_, {{signal}}) => new Promise(() => {{
            signal.addEventListener("abort", () => resolve("aborted"));
            stopper.abort();
        }});
        register("wait", {{...{READ_ONLY}, execute}});
        await connect({{publish: ["wait"]}});
        await callFromOutside("wait", {{}}, {{signal: stopper.signal}}).catch(() => {{}});
        return promise;
    """)
    assert heard == "aborted"


def test_the_user_is_not_asked_about_a_call_that_breaks_the_schema(run):
    answer, asked = run("""
        register("ship", {inputSchema: {type: "object", required: ["order"]}});
        let asked = 0;
        await connect({publish: ["ship"], confirm: () => ++asked > 0});
        return [await callFromOutside("ship", {}), asked];
    """)
    assert ("'order' is a required property" in answer, asked) == (True, 0)
