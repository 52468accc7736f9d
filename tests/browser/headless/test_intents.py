"""What every generated stub does with its arguments."""


def test_an_argument_of_the_wrong_type_is_refused_by_name(js):
    assert js("""
        const controller = create({model: scripted()});
        const refusals = [
          controller.renameConversation("id", 7),
          controller.sendMessage("Hi", [{source: {type: "url"}}]),
        ];
        return Promise.all(refusals.map(each => each.catch(({code, message}) => [code, message])));
    """) == [
        ["INVALID_ARGUMENT", "title must be a string."],
        ["INVALID_ARGUMENT", "attachments[0].source.url is missing."],
    ]


def test_an_intent_can_be_a_click_handler_even_for_an_event_that_is_not_json(js):
    assert js("""
        const controller = create({model: scripted(says("One"), says("Two"))});
        await controller.sendMessage("Hi");
        const event = {stopPropagation() {}};
        event.target = event;
        await controller.continueAnswer(event);
        return texts(controller.getState());
    """) == ["Hi", "One", "Continue from where you stopped.", "Two"]
