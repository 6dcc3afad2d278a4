from django.urls import include, path

from audit.endpoints import control, reviews, scorecards, words
from audit.pages import reviews as review_pages
from audit.pages import scorecards as scorecard_pages
from audit.pages import words as word_pages
from core.api import either

_project_pages = [
    path("words/", word_pages.grid, name="words"),
    path("consensus/", review_pages.consensus, name="consensus"),
    path("scorecards/", scorecard_pages.scorecards, name="scorecards"),
    path("scorecards/<int:user_id>/", scorecard_pages.scorecard, name="scorecard"),
]
_project_api = [
    path("next-review/", reviews.review_next, name="api-next-review"),
    path("policy/", either(control.policy_detail, control.policy_set), name="api-policy"),
    path("audit-bulk/", control.images_control, name="api-audit-bulk"),
    path("words/", words.word_list),
    path("suspects/", words.suspect_list),
    path("scorecards/", scorecards.scorecard_list),
    path("scorecards.csv", scorecards.scorecards_csv, name="api-scorecards"),
    path("consensus/", scorecards.opinion_list),
    path("progress/", scorecards.project_progress),
]
_review_api = [
    path("", reviews.review_detail),
    path("lease/", reviews.review_renew),
    path("edits/", reviews.review_edit),
    path("issues/<uuid:issue_id>/", either(reviews.issue_set, reviews.issue_remove)),
    path("decision/", reviews.review_decide),
]
_suspect_api = [
    path("apply/", words.suspect_apply),
    path("dismiss/", words.suspect_dismiss),
    path("crop/", words.suspect_crop, name="api-suspect-crop"),
]

urlpatterns = [
    path("reviews/<int:review_id>/", review_pages.review, name="review"),
    path("projects/<int:project_id>/", include(_project_pages)),
    path("api/projects/<int:project_id>/", include(_project_api)),
    path("api/reviews/<int:review_id>/", include(_review_api)),
    path("api/suspects/<int:suspect_id>/", include(_suspect_api)),
    path("api/jobs/<int:job_id>/review/", reviews.review_of_job, name="api-review-of-job"),
    path("api/jobs/<int:job_id>/feedback-read/", reviews.feedback_read),
    path("api/issues/<uuid:issue_id>/replies/", reviews.reply_add),
    path("api/words/<int:row_id>/", words.word_correct),
    path("api/members/<int:member_id>/exam/", control.exam_set, name="api-exam"),
]
