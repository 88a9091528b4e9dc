import mlflow

from resources.tracking import open_experiment


def test_a_deleted_experiment_is_followed_by_another(tmp_path, monkeypatch):
    monkeypatch.setattr("mlflow.tracking._tracking_service.utils._tracking_uri", f"sqlite:///{tmp_path}/mlflow.db")
    monkeypatch.chdir(tmp_path)
    assert [open_experiment("study", None) for _ in range(2)] == ["study"] * 2
    mlflow.delete_experiment(mlflow.get_experiment_by_name("study").experiment_id)
    assert [open_experiment("study", None) for _ in range(2)] == ["study (2)"] * 2
    mlflow.MlflowClient().create_run(mlflow.get_experiment_by_name("study (2)").experiment_id)
