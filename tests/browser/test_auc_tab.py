from playwright.sync_api import expect


def test_the_threshold_follows_a_drag_and_the_case_can_be_swapped(visitor):
    page = visitor.open("lab=auc&auc.topic=roc&auc.dataset=breast_cancer").wait_until_done().page
    expect(visitor.part("sentence")).to_contain_text("With 'malignant' as the case")
    plot_id = visitor.plot("roc", "model.id")
    page.mouse.move(*visitor.at("threshold", 1, 0.05))
    page.mouse.down()
    page.mouse.move(*visitor.at("threshold", 3, 0.05), steps=5)
    page.mouse.up()
    expect(visitor.part("sentence")).to_contain_text("specificity 100%")
    assert visitor.plot("roc", "model.id") == plot_id

    page.get_by_text("Swap case and control").click()
    expect(visitor.part("sentence")).to_contain_text("With 'benign' as the case")

    page.get_by_role("button", name="Cloud").click()
    page.get_by_text("Break the assumptions").first.click()
    expect(visitor.part("sentence")).to_contain_text("each U aims at its own direction")
