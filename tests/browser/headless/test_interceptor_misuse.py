"""An interceptor that breaks the rules."""


def test_a_second_next_throws_when_it_is_called_and_the_first_stream_is_still_good(js):
    thrown, answer = js("""
        let thrown;
        const intercept = (request, context, signal, next) => {
          const events = next(request, context, signal);
          try { next(request, context, signal); } catch (error) { thrown = error.message; }
          return events;
        };
        const run = execute(scripted(says("Done")), {modelInterceptors: [{intercept}]});
        const answer = texts(await run.result);
        return [thrown, answer];
    """)
    assert "twice" in thrown
    assert answer == ["Done"]
